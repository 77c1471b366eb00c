"""A stand-in for GitHub's API. `make scout-contract` holds all that it is asked and answers to GitHub's schemas."""

import json
import re
from urllib.parse import urlencode

from . import shapes
from .server import Reply, Server, refusal
from .shapes import Item, sha

TOKEN = "stand-in-token-0123456789"
TITLE = "Parser drops trailing comma in nested arrays"
BODY = "Steps to reproduce:\n1. Parse `[[1,],]`\n2. Print the tree\n\nExpected the comma to stay."


class Repo:
    def __init__(self, hub, name, **settings):
        self.hub, self.name, self.settings = hub, name, settings
        self.items, self.branches = {}, {"main": 1}  # a branch's last commit is so many days old
        self.files, self.symlinks = {"README.md": "# Widget"}, {}
        self.huge = False

    @property
    def url(self):
        return f"{self.hub.url}/repos/{self.name}"

    def issue(self, number, title=TITLE, body=BODY, **fields):
        self.items[number] = Item(self, number, title, body, **fields)
        return self.items[number]

    def pull(self, number, body="", title="Keep separators", mentions=None, closes=None, **fields):
        """What GitHub would derive from the text is stated by the test: `mentions` an issue, or also `closes` it."""
        pull = self.issue(number, title, body, **{"base": "main", "author": "helper", "age": 5} | fields)
        if issue := mentions or closes:
            issue.events.append(pull)
        if closes:
            closes.closers.append(pull)
        return pull

    def as_json(self):
        return shapes.repository(self.name, self.url, len(self.listed()), self.settings)

    def listed(self, state="open"):
        items = (item for item in self.items.values() if state in ("all", item.state))
        return sorted(items, key=lambda item: (item.idle, -item.number))

    def tree(self, name, recursive):
        blobs = {path: ("100644", text) for path, text in self.files.items()}
        blobs |= {path: ("120000", target) for path, target in self.symlinks.items()}
        folders = {path[: slash.start()] for path in blobs for slash in re.finditer("/", path)}
        entries = [
            {"path": path, "mode": mode, "type": "blob", "sha": sha(text)} for path, (mode, text) in blobs.items()
        ]
        entries += [{"path": path, "mode": "040000", "type": "tree", "sha": sha(path)} for path in sorted(folders)]
        if not recursive:
            inside = next((f"{path}/" for path in folders if sha(path) == name), "")
            entries = [one | {"path": one["path"][len(inside) :]} for one in entries if one["path"].startswith(inside)]
            entries = [one for one in entries if "/" not in one["path"]]
        cut = self.huge and recursive
        return {"sha": sha(name), "tree": entries[:1] if cut else entries, "truncated": cut}


class StandIn(Server):
    def __init__(self):
        super().__init__()
        self.url = f"{self.origin}/api/v3"
        self.repos, self.moved, self.organisations = {}, {}, {"acme"}
        self.remaining, self.hides_references = 4000, False

    def repo(self, name, **settings):
        self.repos[name.lower()] = Repo(self, name, **settings)
        return self.repos[name.lower()]

    def rename(self, repo, name):
        self.moved[f"/repos/{repo.name}"] = f"/repos/{name}"
        self.repos[name.lower()] = self.repos.pop(repo.name.lower())
        repo.name = name

    def answer(self, request):
        token = request.headers.get("authorization")
        if token not in (None, f"Bearer {TOKEN}") or (not token and request.path.endswith(("/graphql", "/v3/user"))):
            return refusal(401, "Bad credentials")
        if request.path == "/api/graphql":
            return Reply(200, self._graphql(**json.loads(request.body)))
        path = request.path.removeprefix("/api/v3")
        for old, new in list(self.moved.items()):
            if f"{path}/".startswith(f"{old}/"):
                query = f"?{urlencode(request.query)}" if request.query else ""
                return refusal(301, "Moved Permanently", location=f"{self.url}{new}{path[len(old) :]}{query}")
        found = self._route(path, request.query)
        reply = self._page(found, request) if isinstance(found, list) else found
        reply = reply if isinstance(reply, Reply) else Reply(200, reply) if reply else refusal(404)
        if reply.status == 200:
            reply.headers["etag"] = f'W/"{sha(json.dumps(reply.body))}"'
            if request.headers.get("if-none-match") == reply.headers["etag"]:
                return Reply(304, None, reply.headers)
        return reply

    def _page(self, items, request):
        size, page = min(int(request.query.get("per_page", 30)), 100), int(request.query.get("page", 1))
        following = f"{self.origin}{request.path}?{urlencode(request.query | {'page': page + 1})}"
        headers = {"link": f'<{following}>; rel="next"'} if items[page * size :] else {}
        return Reply(200, items[(page - 1) * size : page * size], headers)

    def _route(self, path, query):
        match path.split("/")[1:]:
            case ["user"]:
                return shapes.account("me")
            case ["rate_limit"]:
                quota = {"limit": 5000, "remaining": self.remaining, "reset": 2_000_000_000, "used": 1}
                return {"rate": quota, "resources": {"core": quota, "search": quota | {"limit": 30, "remaining": 30}}}
            case ["search", "issues"]:
                return self._search(query)
            case ["orgs" | "users" as kind, owner, "repos"] if kind == "users" or owner in self.organisations:
                return [repo.as_json() for name, repo in self.repos.items() if name.startswith(f"{owner}/")] or None
            case ["repos", owner, name, *rest] if repo := self.repos.get(f"{owner}/{name}".lower()):
                return self._route_in(repo, rest, query)
        return None

    def _route_in(self, repo, parts, query):
        match parts:
            case []:
                return repo.as_json()
            case ["issues"]:
                wanted = set(filter(None, query.get("labels", "").split(",")))
                return [item.as_issue() for item in repo.listed(query["state"]) if wanted <= set(item.labels)]
            case ["pulls"]:
                return [item.as_pull(detailed=False) for item in repo.listed(query["state"]) if item.base]
            case ["issues" | "pulls" as kind, number, *rest] if item := repo.items.get(int(number)):
                if kind == "pulls":
                    return item.base and item.as_pull(detailed=True)
                if rest == ["timeline"]:
                    return [one for one in item.timeline() if not (self.hides_references and "source" in one)]
                closer = item.closed_by and shapes.user(item.closed_by)
                return item.comments if rest else item.as_issue() | {"closed_by": closer}
            case ["branches"]:
                tips = ((name, {"sha": sha(name), "url": repo.url}) for name in sorted(repo.branches))
                return [{"name": name, "commit": tip, "protected": False} for name, tip in tips]
            case ["git", "commits", tip]:
                return next(
                    shapes.commit(repo.url, tip, age) for name, age in repo.branches.items() if sha(name) == tip
                )
            case ["git", "trees", name]:
                return repo.tree(name, "recursive" in query) if repo.files else refusal(409, "Git Repository is empty.")
            case ["contents", *names]:
                path = repo.symlinks.get("/".join(names), "/".join(names))
                return path in repo.files and shapes.content(repo.url, path, repo.files[path])
        return None

    def _search(self, query):
        qualifiers, _, words = query["q"].removesuffix(")").rpartition(" (")
        given, words = dict(re.findall(r"(\w+):(\S+)", qualifiers)), words.split(" OR ")
        repos = [self.repos.get(name.lower()) for name in re.findall(r"repo:([^ )]+)", qualifiers)]  # no old names
        if None in repos or "is" not in given or query["q"].count(" OR ") > 5 or len(" OR ".join(words)) > 256:
            return refusal(422, "Validation Failed")

        def hits(item):
            rest = [item.body or "", *(comment["body"] for comment in item.comments)]
            text = " ".join([item.title, *([] if given.get("in") == "title" else rest)])
            return len(set(words) & set(re.findall(r"\w+", text.lower())))

        since = given.get("updated", "").removeprefix(">=")
        every = (item for repo in repos for item in repo.listed("all"))
        kind = [item for item in every if bool(item.base) == (given["is"] == "pull-request")]
        found = sorted((one for one in kind if hits(one) and shapes.ago(one.idle) >= since), key=hits, reverse=True)
        items = [item.as_issue() | {"score": 1.0} for item in found[: int(query["per_page"])]]
        items = [{name: value for name, value in item.items() if (name, value) != ("body", None)} for item in items]
        return {"total_count": len(found), "incomplete_results": False, "items": items, "search_type": "lexical"}

    def _graphql(self, query, variables):
        repo = self.repos[f"{variables['owner']}/{variables['name']}".lower()]
        if "number" in variables:
            nodes = [pull.as_node() for pull in repo.items[variables["number"]].closers]
            page = {"pageInfo": {"hasNextPage": len(nodes) > 50}, "nodes": nodes[:50]}
            return {"data": {"repository": {"issue": {"closedByPullRequestsReferences": page}}}}
        texts = {sha(text): text for text in [*repo.files.values(), *repo.symlinks.values()]}
        files = {name: oid for name, oid in variables.items() if name.startswith("file")}
        return {
            "data": {"repository": {name: {"text": texts[oid], "isTruncated": False} for name, oid in files.items()}}
        }
