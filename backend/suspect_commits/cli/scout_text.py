"""Scout's results as text. A stranger's words always stand in quotes."""

import json
from collections.abc import Iterator

from suspect_commits.cli.output import Line
from suspect_commits.text import counted
from suspect_commits.tools import Result

COLOURS = {"ACT": "green", "VERIFY": "yellow", "SKIP": "red", "warn": "yellow", "fail": "red"}
RELEASE_STATUS = {
    "fix_released": "the fix is released",
    "same_version": "the versions match, which proves no fix",
    "differs": "the versions differ",
    "unknown": "the versions could not be compared",
}


def check(result: Result) -> Iterator[Line]:
    yield from _verdict(result)
    yield from _section("Next", result["next_actions"])
    yield from _evidence(result)
    yield from _section("Checked", result["checked"], "dim")
    yield from _ending(result)


def hunt(result: Result) -> Iterator[Line]:
    dropped = ", ".join(f"{count} {reason.replace('_', ' ')}" for reason, count in result["dropped"].items())
    counts = f"{counted(result['scanned'], 'issue')} ranked, {len(result['candidates'])} checked"
    yield f"{result['scope']}: {counts}{f'; dropped {dropped}' if dropped else ''} ({result['status']})", "bold"
    checks = [candidate["worth_check"] for candidate in result["candidates"]]
    shared = [gap for one in checks[:1] for gap in one["not_checked"] if all(gap in c["not_checked"] for c in checks)]
    for one in checks:
        yield ""
        yield from _verdict(one)
        yield from ((f"  not checked: {gap}", "dim") for gap in one["not_checked"] if gap not in shared)
    yield from _section("Suggestions", result["suggestions"])
    yield from _ending(result | {"not_checked": result["not_checked"] + shared})


def scan(result: Result) -> Iterator[Line]:
    yield f"{result.get('repository') or result['owner']}: {counted(result['total'], 'issue')} ranked", "bold"
    for row in result["issues"]:
        marks = [name.replace("_", " ") for name in ("assigned", "probably_taken", "wishlist") if row[name]]
        yield f"  {row['rank']:.2f}  {_named(row)}" + (f"  ({', '.join(marks)})" if marks else "")
        yield from ((f"          {part}", "dim") for part in row.get("explanation", ()))
    yield from _section("Suggestions", result["suggestions"])
    yield from _ending(result)


def linked_work(result: Result) -> Iterator[Line]:
    pulls = counted(len(result["pull_requests"]), "linked pull request")
    yield f"{result['target']}: {pulls}{', crowded' if result['crowded'] else ''}", "bold"
    yield from _reasons(result)
    yield from _evidence(result)
    yield from _ending(result)


def policy(result: Result) -> Iterator[Line]:
    stance = {True: "nothing refuses", False: "refuses", None: "not known whether it takes"}
    yield f"{result['repository']}: {stance[result['accepts_pull_requests']]} pull requests", "bold"
    if result["alternative_channel"]:
        yield f"  instead: {_quoted(result['alternative_channel'])}"
    for rule in result["rules"]:
        yield f"  {rule['category']:<19}{rule['path']}: {_quoted(rule['excerpt'])}"
    yield from _section("Checked", result["checked"], "dim")
    yield from _ending(result)


def related(result: Result) -> Iterator[Line]:
    yield f"{result['repository']}: {counted(len(result['clusters']), 'group')} of related issues", "bold"
    if result["siblings"] is not None:
        yield from _section("Siblings of the issue", [_named(one) for one in result["siblings"]] or ["none"])
    for cluster in result["clusters"]:
        errors = "".join(f", sharing {_quoted(phrase)}" for phrase in cluster["shared_errors"])
        yield from _section(f"{cluster['size']} issues{errors}", [_named(one) for one in cluster["members"]])
    yield from _ending(result)


def release_gap(result: Result) -> Iterator[Line]:
    yield f"{result['package']}: {RELEASE_STATUS[result['status']]}", "bold"
    yield from _evidence(result)
    yield from _ending(result)


def portfolio(result: Result) -> Iterator[Line]:
    slots = ", ".join(f"{one['in_use']} of {one['slots']} {one['mode']}" for one in result["capacity"])
    yield f"{result['scope']}: {counted(len(result['items']), 'item')}; under way: {slots}", "bold"
    for item in result["items"]:
        verdict = f"{item['worth_check']['verdict']}, " if "worth_check" in item else ""
        yield f"  {item['score']:.2f}  {item['mode']:<10}{_named(item)}"
        yield f"{'':18}{verdict}{item['dispatch_state'].replace('_', ' ')}. {item['why']}", "dim"
    yield from _ending(result)


def history(result: Result) -> Iterator[Line]:
    yield f"{result['target']}: {counted(len(result['decisions']), 'decision')}", "bold"
    yield from map(_decision, result["decisions"])
    yield from _section("Outcomes", [_outcome(one) for one in result["outcomes"]])


def ledger(result: Result) -> Iterator[Line]:
    yield f"{counted(result['total'], 'issue')} in the ledger", "bold"
    yield from map(_decision, result["decisions"])
    hunts = [f"{one['run_id']}  {one['scope']}  {one['updated_at']}" for one in result["unfinished_hunts"]]
    yield from _section("Hunts to resume", hunts)
    yield from _section("Not checked", result["not_checked"])


def outcome(result: Result) -> Iterator[Line]:
    yield f"Recorded for {result['outcome']['target']}: {_outcome(result['outcome'])}"


def reconcile(result: Result) -> Iterator[Line]:
    changes, precision = result["changes"], result["act_precision"]
    done = "recorded" if result["written"] or not changes else "found; add --write to record"
    yield f"{counted(result['examined'], 'pull request')} examined, {counted(len(changes), 'change')} {done}", "bold"
    for change in changes:
        yield f"  {change['target']}  {change['event']} {change['reason'] or ''}".rstrip() + f"  {change['url']}"
    yield f"Of the finished pull requests that began with ACT, {precision['merged']} of {precision['finished']} merged."
    yield from _ending(result)


def doctor(result: Result) -> Iterator[Line]:
    for one in result["checks"]:
        yield f"{one['status']:<14}{one['name']:<16}{one['detail']}", COLOURS.get(one["status"], "")
        if one["remedy"]:
            yield f"{'':30}{one['remedy']}", "dim"


def _verdict(result: Result) -> Iterator[Line]:
    yield f"{result['verdict']} ({result['disposition']})  {_named(result)}", f"bold {COLOURS[result['verdict']]}"
    yield from _reasons(result)


def _reasons(result: Result) -> Iterator[Line]:
    for reason in result["reasons"]:
        yield f"  · {reason['message']} {reason['url'] or ''}".rstrip()


def _evidence(result: Result) -> Iterator[Line]:
    entries = [
        " ".join(filter(None, (one["summary"], _quoted(one["quote"]), one["url"]))) for one in result["evidence"]
    ]
    return _section("Evidence", entries)


def _ending(result: Result) -> Iterator[Line]:
    yield from _section("Not checked", result["not_checked"])
    requests = result["requests"]
    yield ""
    yield f"{counted(requests['total'], 'request')}, {counted(requests['searches'], 'search', 'searches')}", "dim"


def _section(heading: str, entries: list[str], style: str = "") -> Iterator[Line]:
    if entries:
        yield ""
        yield f"{heading}:", "bold"
        yield from ((f"  · {entry}", style) for entry in entries)


def _decision(one: Result) -> Line:
    verdict = f"{one['verdict']} ({one['disposition']}{', expired' if one['expired'] else ''})"
    line = f"  {one['decided_at']}  {one['target']}  {verdict}  {one['decision_id']}  {_quoted(one['notes'])}"
    return line.rstrip(), COLOURS[one["verdict"]]


def _outcome(one: Result) -> str:
    parts = (one["recorded_at"], one["event"], one["reason"], one["pull_request"], _quoted(one["notes"]))
    return "  ".join(filter(None, parts))


def _named(one: Result) -> str:
    return f"{one['target']}  {_quoted(one['title'])}".rstrip()


def _quoted(words: str | None) -> str:
    return json.dumps(words, ensure_ascii=False) if words else ""
