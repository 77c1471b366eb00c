"""Holds the stand-in's traffic to GitHub's published OpenAPI description and GraphQL schema."""

import json
import re
import tarfile
from pathlib import Path

import graphql
from jsonschema import Draft4Validator

from suspect_commits.scout.queries import CLOSERS

from .server import Reply, Request


def _member(folder, archive, name):
    [path] = Path(folder).glob(archive)
    with tarfile.open(path, "r|gz") as tar:
        return next(tar.extractfile(member).read() for member in tar if member.name == f"package/{name}")


def _as_json_schema(node):
    """OpenAPI 3.0 says `nullable` where JSON Schema has the type null."""
    if node.get("nullable") is True:
        return {"anyOf": [{"type": "null"}, {name: value for name, value in node.items() if name != "nullable"}]}
    return node


class Contract:
    def __init__(self, folder):
        """`folder` holds what `npm pack` fetched."""
        description = _member(folder, "octokit-openapi-*.tgz", "generated/api.github.com.json")
        self._api = json.loads(description, object_hook=_as_json_schema)
        sdl = _member(folder, "octokit-graphql-schema-*.tgz", "schema.graphql").decode()
        self._graph = graphql.build_schema(sdl, assume_valid=True)
        self._seen = set()

    def problems(self, request):
        key = (request.path, str(request.query), request.body, json.dumps(request.reply.body))
        if key in self._seen:
            return []
        found = list(self._graphql(request) if request.path == "/api/graphql" else self._rest(request))
        if not found:
            self._seen.add(key)
        return [f"{request.path}: {problem}" for problem in found]

    def _resolved(self, node):
        if "$ref" not in node:
            return node
        _, _, kind, name = node["$ref"].split("/")
        return self._api["components"][kind][name]

    def _rest(self, request):
        def pattern(template):
            return re.sub(r"\{\w+\}", "[^/]+", template.replace("{path}", ".+"))

        path = request.path.removeprefix("/api/v3")
        fitting = [template for template in self._api["paths"] if re.fullmatch(pattern(template), path)]
        template = min(fitting, key=lambda template: template.count("{"), default=None)
        if not (operation := self._api["paths"].get(template, {}).get(request.method.lower())):
            yield "no such operation"
            return
        parameters = {one["name"]: one["schema"] for one in map(self._resolved, operation.get("parameters", ()))}
        for name, value in request.query.items():
            if name not in parameters or value not in parameters[name].get("enum", [value]):
                yield f"no parameter {name}={value}"
        if request.reply.status == 304:
            return
        # Any operation may redirect or refuse, and few of them say so.
        response = operation["responses"].get(str(request.reply.status), {"$ref": "#/components/responses/not_found"})
        schema = self._resolved(response)["content"]["application/json"]["schema"]
        for error in Draft4Validator(schema | {"components": self._api["components"]}).iter_errors(request.reply.body):
            yield f"{error.json_path}: {error.message[-300:]}"

    def _graphql(self, request):
        sent = json.loads(request.body)
        document = graphql.parse(sent["query"])
        yield from graphql.validate(self._graph, document)
        if document.definitions[0].operation is not graphql.OperationType.QUERY:
            yield "not a read"
        if request.reply.status != 200:
            return
        # Running the query over the answer gives that answer back only if it has the schema's shape and types.
        result = graphql.execute(
            self._graph,
            document,
            root_value=request.reply.body["data"],
            variable_values=sent["variables"],
            field_resolver=lambda source, info, **arguments: source[info.path.key],
            type_resolver=lambda value, *_: "User" if "login" in value else "Blob",
        )
        if result.formatted != request.reply.body:
            yield f"the answer does not fit the query: {result.errors}"


def test_the_contract_rejects_what_github_would_not_send_or_take(contract, issue, repo):
    def rest(body, path="/repos/acme/widget/issues/123", **query):
        return contract.problems(Request("GET", f"/api/v3{path}", query, {}, b"", Reply(200, body)))

    def graph(node, query=CLOSERS):
        page = {"pageInfo": {"hasNextPage": False}, "nodes": [node]}
        sent = json.dumps({"query": query, "variables": {"owner": "acme", "name": "widget", "number": 123}}).encode()
        answer = {"data": {"repository": {"issue": {"closedByPullRequestsReferences": page}}}}
        return contract.problems(Request("POST", "/api/graphql", {}, {}, sent, Reply(200, answer)))

    good, node = issue.as_issue(), repo.pull(130).as_node()
    assert rest(good) == graph(node) == []
    assert rest(good | {"title": None}) and rest({"number": 123})
    assert rest(good, colour="red") and rest(good, "/repos/acme/widget/bugs/123")
    assert graph(node | {"state": "DRAFT"}) and graph(node, CLOSERS.replace("isDraft", "draft"))
