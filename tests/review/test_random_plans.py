"""Random histories and plans. The expectations come from git itself and from the plan, never from the replay."""

import random
from collections import Counter

from support.cleanup import act, head, log, plan_of, review, save, state, succeed

SEEDS = range(40)
NAMES = ["a.py", "a/b.py", "a/c/d.py", "a-b/e.py", "sp ace/é.py", "z/f.py"]
IDENTITY = "%an <%ae> %ad"


def random_history(world, chance):
    """Commits that add, edit, rename, delete and chmod files. Each has its own author, date and trailer."""
    files = {name: ("100644", [f"{name} {line}\n" for line in range(30)]) for name in NAMES[:3]}
    stream = ""
    for number in range(chance.randint(4, 8)):
        for name in chance.sample(NAMES, chance.choice([0, 1, 1, 2, 3]) if number else 0):
            mode, lines = files.pop(name, ("100644", None))
            roll = chance.random()
            if lines is None:
                files[name] = mode, [f"{name} {number} {line}\n" for line in range(30)]
            elif roll < 0.7:
                lines[chance.randrange(30)] = f"changed in {number}\n"
                files[name] = mode, lines
            elif roll < 0.8:
                files[f"moved/{number}/{name}"] = mode, lines
            elif roll < 0.9:
                files[name] = "100755", lines
        message = f"Change {number}\n\n# Why {number}\n\nTrace-Id: {number}\n"
        stream += f"commit refs/heads/{'work' if number else 'main'}\n"
        stream += f"author Dev {number} <dev@example.com> {1788000000 + number * 999} +0{number}30\n"
        stream += f"committer Dev <dev@example.com> {1788100000 + number} +0000\ndata {len(message)}\n{message}"
        stream += "from refs/heads/main\n" * (number == 1) + "deleteall\n"
        for name, (mode, lines) in files.items():
            stream += f"M {mode} inline {name}\ndata {len(''.join(lines).encode())}\n{''.join(lines)}\n"
    world.git("fast-import", "--quiet", "--force", stdin=stream)
    world.git("reset", "-q", "--hard")
    return log(world, "%H")


def random_plan(world, chance, shas):
    """The actions, and the sources of each commit that they should give."""
    order, actions, results, survivors = list(shas), [], [], {}
    if chance.random() < 0.4:
        order.insert(chance.randrange(len(order)), order.pop(chance.randrange(len(order))))
    for sha in order:
        kind = chance.choice(["pick", "pick", "reword", "fixup", "fixup", "squash", "edit", "drop"])
        paths = (
            world.git("-c", "core.quotepath=false", "show", "--format=", "--name-only", sha).splitlines()
            if kind == "edit"
            else []
        )
        if kind in ("fixup", "squash") and survivors:
            target = chance.choice(list(survivors))
            survivors[target].append(sha)
            actions.append(act(sha, kind, target=target[:9], **({"new_message": "Both"} if kind == "squash" else {})))
        elif len(paths) > 1:
            chance.shuffle(paths)
            actions.append(
                act(sha, kind, split_into=[{"files": part, "message": "Part"} for part in (paths[:1], paths[1:])])
            )
            results += [[sha], [sha]]
        elif kind == "drop":
            actions.append(act(sha, kind))
        else:
            actions.append(act(sha, "reword", new_message="Reworded") if kind == "reword" else act(sha))
            results.append(survivors.setdefault(sha, [sha]))
    if chance.random() < 0.1:
        actions.pop(chance.randrange(len(actions)))
    return actions, results


def tree_without(world, shas, dropped):
    """By git's own cherry-pick."""
    world.git("switch", "-q", "--detach", "main")
    for sha in (sha for sha in shas if sha not in dropped):
        world.git("cherry-pick", "--allow-empty", "--keep-redundant-commits", sha)
    tree = world.git("rev-parse", "HEAD^{tree}")
    world.git("switch", "-q", "work")
    return tree


def test_a_plan_keeps_content_authors_dates_and_trailers_or_changes_nothing(world):
    seen = Counter()
    for seed in SEEDS:
        chance = random.Random(seed)
        shas = random_history(world, chance)
        authors = dict(zip(shas, log(world, IDENTITY), strict=True))
        trailers = dict(zip(shas, log(world, "%(trailers:only)"), strict=True))
        actions, results = random_plan(world, chance, shas)
        before = state(world)
        ran = review(world, "apply", save(world, plan_of(world, *actions)))
        if ran.status:
            assert state(world) == before, seed
            [cause] = [cause for cause in ("conflicts in", "was rejected", "other content") if cause in ran.err]
            seen[cause] += 1
            continue
        seen.update({"applied", *(action["action"] for action in actions)})
        dropped = set(shas).difference(*results)
        assert world.git("rev-parse", "HEAD^{tree}") == (
            tree_without(world, shas, dropped) if dropped else world.git("rev-parse", f"{shas[-1]}^{{tree}}")
        ), seed
        assert log(world, IDENTITY) == [authors[sources[0]] for sources in results], seed
        assert log(world, "%(trailers:only)") == ["\n".join(map(trailers.get, sources)) for sources in results], seed
        assert world.git("status", "--short") == "", seed
        if head(world) != shas[-1]:
            succeed(world, "undo")
        assert (head(world), world.git("status", "--short")) == (shas[-1], ""), seed
    world.git("fsck", "--strict")
    assert seen["applied"] >= len(SEEDS) / 3, seen
    assert all(seen[kind] for kind in ("fixup", "squash", "reword", "edit", "drop", "conflicts in", "was rejected")), (
        seen
    )
