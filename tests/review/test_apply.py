import hashlib
import os
import re
import subprocess
import sys

import pytest

from support.claude_session import code
from support.cleanup import (
    act,
    add_remote,
    apply,
    files_in,
    head,
    hook,
    log,
    on_main,
    plan_of,
    raw,
    refused,
    rejected,
    review,
    save,
    script,
    state,
    succeed,
    three_commits,
)  # fmt: skip
from support.world import World


def folded(a, b, c):
    return act(a), act(b), act(c, "fixup", target=a[:7])


def test_a_fixup_that_is_not_adjacent_lands_in_its_target(world):
    a, b, c = three_commits(world)
    result = apply(world, *folded(a, b, c))
    assert log(world) == ["Add the cart", "Add prices"]
    assert "compute(11)" in world.git("show", "HEAD~:shop/cart.py")
    assert files_in(world, "HEAD") == ["shop/prices.py"]
    assert world.git("rev-parse", result["backup"]) == c
    assert world.git("status", "--short") == ""
    world.git("fsck", "--strict")


def test_squash_folds_as_well_as_rewording_and_a_chain_ends_at_its_root(world):
    a, b, c = three_commits(world)
    apply(world, act(a), act(b, "fixup"), act(c, "squash", target=b[:8], new_message="Add a shop\n\nWith prices."))
    assert log(world, "%B") == ["Add a shop\n\nWith prices."]
    assert files_in(world, "HEAD") == ["shop/cart.py", "shop/prices.py"]


def test_the_message_of_a_pick_is_used_and_leading_commits_keep_their_ids(world):
    a, b, c = three_commits(world)
    apply(world, act(a), act(b, new_message="Add a price list"), act(c))
    assert log(world) == ["Add the cart", "Add a price list", "Fix the cart total"]
    assert log(world, "%H")[0] == a


@pytest.mark.parametrize(
    ("actions", "cause"),
    [
        (lambda a, b, c: [act(a), act(c)], "leaves out"),
        (lambda a, b, c: [act(a), act(b, "pikc"), act(c)], "pikc"),
        (lambda a, b, c: [act(a), act(b), act(b), act(c)], "listed twice"),
        (lambda a, b, c: [act(a, "fixup"), act(b), act(c)], "no commit before it"),
        (lambda a, b, c: [act(a), act(b, "fixup", target=c), act(c)], "not listed before it"),
        (lambda a, b, c: [act(a), act(b, "drop"), act(c, "fixup", target=b)], "is dropped"),
        (lambda a, b, c: [act(a, new_message="A"), act(b, "squash", new_message="B"), act(c)], "two new messages"),
        (lambda a, b, c: [act(a), act(b, "squash"), act(c)], "needs new_message"),
        (lambda a, b, c: [act(a), act(b, "fixup", new_message="Lost"), act(c)], "takes no new_message"),
        (lambda a, b, c: [act(a), act(b), act(c), act("0" * 40)], "not a commit of the range"),
        (lambda a, b, c: [act(a), act(b, "reword", new_message=" "), act(c)], "empty message"),
        (lambda a, b, c: [act(c), act(a), act(b)], "conflicts in shop/cart.py"),
    ],
)
def test_a_bad_plan_names_its_fault_and_changes_nothing(world, actions, cause):
    assert cause in rejected(world, *actions(*three_commits(world)))


def test_hashes_that_yaml_would_read_as_numbers_stay_text(world):
    base, tree = head(world), world.git("rev-parse", "HEAD^{tree}")

    def commit_named(pattern, parent):
        for number in range(10_000):
            who = "Dev <dev@example.com> 1788271300 +0000"
            text = f"tree {tree}\nparent {parent}\nauthor {who}\ncommitter {who}\n\nTry {number}\n"
            if re.match(pattern, hashlib.sha1(f"commit {len(text)}\0{text}".encode()).hexdigest()):
                return world.git("hash-object", "-w", "-t", "commit", "--stdin", stdin=text)
        raise AssertionError(f"no id fits {pattern}")

    octal = commit_named("0[0-7]{6}", base)
    exponent = commit_named(r"\d\de\d{4}", octal)
    world.git("reset", "-q", exponent)
    plan = world.home / "plan.yaml"
    plan.write_bytes(
        f"\ufeffbase: main\r\nhead: {exponent[:7]}\r\nactions:\r\n- {{hash: {octal[:7]}, action: pick}}\r\n"
        f"- hash: {exponent[:7]}\r\n  action: squash\r\n  new_message: |\r\n    2.0\r\n\r\n    No.\r\n".encode()
    )
    succeed(world, "apply", plan)
    assert raw(world, "HEAD").endswith(b"\n\n2.0\n\nNo.\n")


def mixed_commit(world):
    world.commit("Add old", {"api/old.py": code("old")})
    world.git("branch", "-f", "main")
    world.git("mv", "api/old.py", "api/new.py")
    world.commit("Mix\n\nSigned-off-by: Dev <dev@example.com>", {"web/[id]*.js": "x\n", "web/i.js": "y\n"})
    world.git("commit", "-q", "--amend", "--no-edit", "--author=Other <other@example.com>", "--date=1700000000 +0530")
    return head(world)


def parts(*files):
    return [{"files": names, "message": f"Part {number}"} for number, names in enumerate(files)]


def test_a_split_keeps_every_file_the_author_and_a_rename_whole(world):
    sha = mixed_commit(world)
    split = act(sha, "edit", split_into=parts(["web/[id]*.js"], ["api/new.py", "web/i.js"]))
    result = apply(world, split, options=["--allow-published"])
    assert files_in(world, "HEAD~") == ["web/[id]*.js"]
    assert files_in(world, "HEAD") == ["api/new.py", "api/old.py", "web/i.js"]
    assert log(world, "%an %ae %ai") == ["Other other@example.com 2023-11-15 03:43:20 +0530"] * 2
    assert log(world, "%(trailers:only)") == ["Signed-off-by: Dev <dev@example.com>"] * 2
    assert "example.com" not in str(result)


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ((["api/new.py"], ["web/i.js"]), "leaves out web/[id]*.js"),
        ((["api/new.py"], ["web/*"]), "does not change web/*"),
        ((["api/new.py", "web/i.js"], ["api/old.py", "web/[id]*.js"]), "a rename stays whole"),
    ],
)
def test_a_split_must_partition_the_paths(world, files, cause):
    assert cause in rejected(world, act(mixed_commit(world), "edit", split_into=parts(*files)))


def test_a_fold_carries_trailers_once_and_says_what_is_lost(world):
    a = world.commit("Add a\n\nWhy a.\n\nRefs: #1\nSigned-off-by: Dev <dev@example.com>", {"a": "1\n"})
    b = world.commit(
        "More\n\nWhy b.\n\nsigned-off-by: Dev <dev@example.com>\n\nTicket-Id: 7\nChange-Id: I1", {"a": "2\n"}
    )
    result = apply(world, act(a), act(b, "fixup", drop_trailers=["ticket-id"]))
    assert log(world, "%B") == ["Add a\n\nWhy a.\n\nRefs: #1\nSigned-off-by: Dev <dev@example.com>\nChange-Id: I1"]
    assert result["after"][0]["removed_trailers"] == ["Ticket-Id: 7"]
    assert any("the body of" in warning for warning in result["warnings"])


def test_message_bytes_survive_with_their_encoding_and_hash_lines(world):
    a = world.commit("Add a", {"a": "1\n"})
    (world.home / "message").write_bytes(b"Caf\xe9\n\n# not a comment  \n\n\nend")
    latin = ("-c", "i18n.commitEncoding=ISO-8859-1", "commit", "-q", "--allow-empty", "--cleanup=verbatim")
    world.git(*latin, "-F", world.home / "message")
    b = head(world)
    result = apply(world, act(a, new_message="Añadir\n\n# kept too"), act(b))
    assert raw(world, "HEAD").endswith(b"\nencoding ISO-8859-1\n\nCaf\xe9\n\n# not a comment  \n\n\nend")
    assert raw(world, "HEAD~").endswith("\n\nAñadir\n\n# kept too\n".encode())
    assert (result["after"][1]["subject"], result["after"][1]["empty"], result["warnings"]) == ("Café", True, [])


def test_an_ignored_file_that_an_earlier_commit_tracked_is_left_alone(world):
    a = world.commit("Add settings", {".env": "tracked\n"})
    world.git("rm", "-q", "--cached", ".env")
    b = world.commit("Ignore settings", {".gitignore": ".env\n", ".env": "mine\n"})
    apply(world, act(a, new_message="Add the settings"), act(b))
    assert (world.repo / ".env").read_text() == "mine\n"


@pytest.mark.parametrize("local", ["conf/env", "conf", "conf/env/inner"])
def test_a_drop_never_overwrites_an_ignored_file(world, local):
    a = world.commit("Add settings", {"conf/env": "tracked\n"})
    world.git("rm", "-q", "conf/env")
    b = world.commit("Remove settings")
    world.write({".git/info/exclude": "conf\n", local: "mine\n"})
    ran = review(world, "apply", save(world, plan_of(world, act(a), act(b, "drop"))))
    assert "would be overwritten" in ran.err
    assert (head(world), (world.repo / local).read_text()) == (b, "mine\n")


def test_a_dropped_commit_stays_on_a_side_branch_and_undo_brings_its_files_back(world):
    a, b, c = three_commits(world)
    [dropped] = apply(world, act(a), act(b, "drop"), act(c))["dropped"]
    assert world.git("rev-parse", dropped["kept_on"]) == b
    assert not (world.repo / "shop/prices.py").exists()
    succeed(world, "undo")
    assert (head(world), world.git("status", "--short")) == (c, "")
    apply(world, act(a), act(b, "drop"), act(c))


def test_a_reorder_that_merges_cleanly_into_other_content_is_refused(world):
    a = world.commit("Add a", {"a": "1\n"})
    world.git("rm", "-q", "a")
    b = world.commit("Remove a")
    assert "other content in a" in rejected(world, act(b), act(a))
    assert "becomes empty" in apply(world, act(a), act(b, "fixup"))["warnings"][0]


def test_a_fixup_follows_its_file_through_a_rename_and_merges_lines(world):
    a = world.commit("Add a", {"a.py": code("a", 20)})
    world.git("mv", "a.py", "b.py")
    b = world.commit("Rename", {"b.py": code("a", 20) + "more = 1\n"})
    c = world.commit("Fix", {"b.py": code("a", 20).replace("(2)", "(22)") + "more = 1\n"})
    apply(world, *folded(a, b, c))
    assert world.git("show", "HEAD~:a.py") + "\n" == code("a", 20).replace("(2)", "(22)")
    world.git("fsck", "--strict")


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("echo x >> README.md", "commit or stash"),
        ("git switch -q --detach", "detached"),
        ("git bisect start", "bisect is unfinished"),
        ("git rebase --exec false HEAD~", "rebase is unfinished"),
        ("git merge -q --no-commit -s ours $(git commit-tree -p main -m x main^{tree})", "merge is unfinished"),
        ("git cherry-pick HEAD", "cherry-pick is unfinished"),
        ("git tag v1 HEAD~", "a tag reaches"),
        ("git update-ref refs/remotes/origin/work HEAD~2", "remote-tracking"),
        ("git config user.email else@example.com", "others wrote"),
        ("git commit -q --allow-empty -m Later", "stale"),
    ],
)
def test_an_unfit_repository_is_refused_but_can_still_be_analysed(world, command, cause):
    plan = save(world, plan_of(world, *folded(*three_commits(world))))
    subprocess.run(command, shell=True, cwd=world.repo, capture_output=True)
    assert cause in refused(world, "apply", plan)
    blockers = succeed(world, "analyze")["blockers"]
    assert cause == "stale" or cause in " ".join(blockers)


def test_published_commits_below_the_change_need_no_override(world):
    a, b, c = three_commits(world)
    add_remote(world, "main", f"{b}:refs/heads/work")
    assert apply(world, act(a), act(b), act(c, new_message="Correct the total"))["outcome"] == "applied"


def test_a_bad_base_or_a_merge_in_the_range_is_refused(world):
    a, b, c = three_commits(world)
    plan = plan_of(world, *folded(a, b, c))
    assert "not a commit here" in refused(world, "apply", save(world, plan | {"base": "--all"}))
    on_main(world, "Move on", {"other": "x\n"})
    assert "not an ancestor" in refused(world, "apply", save(world, plan | {"base": "main"}))
    world.git("merge", "-q", "--no-edit", "main")
    merge, last = head(world), world.commit("After", {"z": "z\n"})
    assert f"use {merge[:12]} as the base" in refused(world, "apply", save(world, plan | {"head": last}))
    analysis = succeed(world, "analyze")
    assert (analysis["base"], analysis["commit_count"]) == (merge, 1)


def test_an_empty_range_is_a_success(world):
    assert succeed(world, "analyze")["plan"]["actions"] == []
    assert apply(world)["outcome"] == "unchanged"
    assert succeed(world, "reset")["backup"] is None


def test_a_dry_run_changes_nothing_and_its_digest_binds_the_plan(world):
    a, b, c = three_commits(world)
    before = state(world)
    digest = apply(world, *folded(a, b, c), options=["--dry-run"])["digest"]
    assert state(world) == before
    assert "since that digest" in rejected(world, act(a), act(b), act(c, "drop"), options=["--digest", digest])
    assert apply(world, act(a), act(b), act(c, "fixup", target=a), options=["--digest", digest])["outcome"] == "applied"


def test_commits_are_signed_when_git_says_so_and_a_failed_signature_changes_nothing(world):
    a, b, c = three_commits(world)
    for key, value in {"commit.gpgSign": "yes", "gpg.format": "ssh", "user.signingKey": world.home / "key"}.items():
        world.git("config", key, value)
    assert "Signing failed" in rejected(world, *folded(a, b, c))
    subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", world.home / "key"], check=True)
    signer = script(world.home / "signer", 'test -z "$GIT_ALLOW_PROTOCOL" && exec ssh-keygen "$@"')
    world.git("config", "gpg.ssh.program", signer)
    (world.home / "signers").write_text(f"dev@example.com {(world.home / 'key.pub').read_text()}")
    dates = log(world, "%an %ai")[:2]
    apply(world, *folded(a, b, c))
    world.git("-c", f"gpg.ssh.allowedSignersFile={world.home}/signers", "verify-commit", "HEAD", "HEAD~")
    assert log(world, "%an %ai") == dates
    world.git("config", "commit.gpgSign", "no")
    a, b = log(world, "%H")
    assert "2 signatures will be lost" in apply(world, act(b), act(a), options=["--dry-run"])["warnings"][0]


def test_hooks_and_notes_work_as_in_a_rebase(world):
    a, b, c = three_commits(world)
    world.git("config", "notes.rewriteRef", "refs/notes/commits")
    world.git("notes", "add", "-m", "Seen", b)
    hook(world, "pre-commit", "exit 1")
    hook(world, "commit-msg", 'grep -q WIP "$1" && echo No WIP && exit 1; printf "\\nChange-Id: I1\\n" >> "$1"')
    hook(world, "post-rewrite", '{ echo "$1$GIT_ALLOW_PROTOCOL"; cat; } > ~/rewritten')
    assert "No WIP" in rejected(world, act(a, new_message="WIP"), act(b), act(c), options=["--dry-run"])
    result = apply(world, act(a, new_message="Add a cart"), act(b), act(c, "fixup", target=a))
    first, second = log(world, "%H")
    assert log(world, "%B") == ["Add a cart\n\nChange-Id: I1", "Add prices"]
    assert (world.home / "rewritten").read_text() == f"rebase\n{a} {first}\n{c} {first}\n{b} {second}\n"
    assert world.git("notes", "show", second) == "Seen"
    assert "pre-commit" in result["notes"][0]


def test_other_branches_move_only_on_request_and_never_when_checked_out(world):
    a, b, c = three_commits(world)
    world.git("branch", "lower", b)
    world.git("worktree", "add", "-q", "-b", "held", world.home / "held", b)
    assert [one["moved"] for one in apply(world, *folded(a, b, c))["dependent_branches"]] == [False, False]
    succeed(world, "undo")
    apply(world, *folded(a, b, c), options=["--update-branches"])
    assert world.git("rev-parse", "lower", "held").split() == [head(world), b]
    succeed(world, "undo")
    assert world.git("rev-parse", "lower") == b


def test_undo_steps_back_through_clean_ups_but_not_over_new_work(world):
    a, b, c = three_commits(world)
    apply(world, *folded(a, b, c))
    first, second = log(world, "%H")
    apply(world, act(first), act(second, "fixup"))
    world.commit("New work", {"new": "x\n"})
    assert "has moved" in refused(world, "undo")
    world.git("reset", "-q", "--hard", "HEAD~")
    assert [succeed(world, "undo")["new_head"] for _ in range(2)] == [second, c]
    assert "no clean-up to undo" in refused(world, "undo")


def test_a_commit_made_meanwhile_is_not_overwritten(world):
    a, b, c = three_commits(world)
    hook(world, "commit-msg", "git commit -q --no-verify --allow-empty -m Meanwhile")
    ran = review(world, "apply", save(world, plan_of(world, act(a, new_message="New"), act(b), act(c))))
    assert "No ref was moved" in ran.err
    assert (log(world)[-1], world.git("for-each-ref", "refs/suspect")) == ("Meanwhile", "")


def run_killed(world, plan, killer):
    """`killer` is a hook that signals the process whose id is in ~/pid."""
    command = f'echo $$ > ~/pid; exec "{sys.executable}" -m suspect_commits review apply "{plan}"'
    env = os.environ | {"TMPDIR": str(world.home)}
    hook(world, *killer)
    assert subprocess.run(command, shell=True, cwd=world.repo, env=env, capture_output=True).returncode < 0
    (world.repo / ".git/hooks" / killer[0]).unlink()


def test_a_kill_during_the_replay_leaves_the_repository_as_it_was(world):
    a, b, c = three_commits(world)
    plan, before = save(world, plan_of(world, act(a), act(b, "drop"), act(c, new_message="New"))), state(world)
    run_killed(world, plan, ("commit-msg", "kill -KILL $(cat ~/pid)"))
    assert state(world) == before


def test_a_kill_while_the_refs_move_lets_the_files_follow(world):
    a, b, c = three_commits(world)
    plan = save(world, plan_of(world, act(a), act(b, "drop"), act(c)))
    run_killed(world, plan, ("reference-transaction", "kill -TERM $(cat ~/pid)"))
    assert (len(log(world)), world.git("status", "--short")) == (2, "")


def test_a_kill_that_cannot_be_held_back_loses_no_file_and_can_be_undone(world):
    a, b, c = three_commits(world)
    plan = save(world, plan_of(world, act(a), act(b, "drop"), act(c)))
    run_killed(world, plan, ("reference-transaction", 'test "$1" != committed || kill -KILL $(cat ~/pid)'))
    assert (len(log(world)), world.git("status", "--short")) == (2, "A  shop/prices.py")
    succeed(world, "undo")
    assert (head(world), world.git("status", "--short")) == (c, "")


def test_after_a_rebase_by_hand_the_planned_messages_are_restored_by_old_id(world):
    a, b, c = three_commits(world)
    plan = save(world, plan_of(world, act(a, new_message="Add a correct cart"), act(b), act(c, "fixup", target=a)))
    assert "is not in it" in refused(world, "apply", plan, "--resume")
    todo = script(world.home / "todo", f'printf "pick {a}\\nfixup {c}\\npick {b}\\n" > "$1"')
    world.git("-c", f"sequence.editor={todo}", "rebase", "-q", "-i", "main")
    world.git("commit", "-q", "--amend", "-m", "Drifted")
    result = succeed(world, "apply", plan, "--resume")
    assert log(world) == ["Add a correct cart", "Drifted"]
    assert "none to restore" in result["warnings"][0]


def test_a_sha256_repository_is_cleaned_up_too(home):
    world = World(home)
    world.repo = world.new_repo("long", "--object-format=sha256")
    apply(world, *folded(*three_commits(world)))
    assert log(world) == ["Add the cart", "Add prices"]
    world.git("fsck", "--strict")


def test_at_a_terminal_the_draft_is_written_shown_and_applied(world):
    three_commits(world)
    plan = world.home / "draft.yaml"
    assert "*f1   fold" in review(world, "analyze", "--plan", plan).out
    assert "may hold your edits" in refused(world, "analyze", "--plan", plan)
    assert "Digest: " in review(world, "apply", plan, "--dry-run").out
    assert "folded    Add the cart" in review(world, "apply", plan).out
    assert "is back at" in review(world, "undo").out
