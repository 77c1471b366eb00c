"""Signs that an agent wrote a commit for which no log is here."""

import re

from suspect_commits.errors import SuspectError
from suspect_commits.git.repo import Repo
from suspect_commits.triage.context import Context
from suspect_commits.triage.verdicts import Verdict

NOTES_REF = "refs/notes/ai"
NOTE_BYTES = 16 << 20
# By address, since people are called Claude too, and work for these companies.
_AGENT_ADDRESSES = frozenset(
    "noreply@anthropic.com noreply@openai.com codex@openai.com cursoragent@cursor.com copilot@github.com "
    "noreply@opencode.ai gemini-cli-agent@google.com amp@ampcode.com aider@aider.chat junie@jetbrains.com "
    "openhands@all-hands.dev crush@charm.land qwen-coder@alibabacloud.com agent@warp.dev vibe@mistral.ai".split()
)
_AGENT_ACCOUNTS = frozenset({"copilot", "claude[bot]", "gemini-code-assist[bot]", "copilot-swe-agent[bot]"})
_CO_AUTHOR = r"(?m)^[ \t]*co-authored-by:[^<\n]*<([^<>\s]+)>"
# Above a note's `---`, each file lists who wrote which lines. git-ai notes people's commits too, with `h_` keys.
_AGENT_LINES = rb"(?m)^  (?!h_)\S+ \d"


def with_agent_hints(context: Context, verdicts: dict[str, Verdict]) -> dict[str, Verdict]:
    bare = {sha for sha, verdict in verdicts.items() if not (verdict.sessions or verdict.agent_hint)}
    hints = {sha: "co_author_trailer" for sha in bare if _has_agent_co_author(verdicts[sha].commit.body)}
    if rest := bare - hints.keys():
        try:
            hints |= dict.fromkeys(_noted_as_agents(context.repo, rest), "git_ai_note")
        except (SuspectError, OSError) as error:
            context.not_checked.append(f"the notes in {NOTES_REF} could not be read ({error})")
    return verdicts | {sha: verdicts[sha]._replace(agent_hint=hint) for sha, hint in hints.items()}


def _has_agent_co_author(body: str) -> bool:
    return any(
        address in _AGENT_ADDRESSES
        or (address.endswith("@users.noreply.github.com") and re.split(r"[+@]", address)[-2] in _AGENT_ACCOUNTS)
        for address in re.findall(_CO_AUTHOR, body.lower())
    )


def _noted_as_agents(repo: Repo, shas: set[str]) -> list[str]:
    if not repo.optional("rev-parse", "--verify", "--quiet", NOTES_REF):
        return []
    from suspect_commits.git.blobs import NAMED_FOLDERS, list_files, open_blobs

    # A large set of notes is spread over folders named by the ids' first characters.
    files = list_files(repo, NOTES_REF, [*shas, *{sha[:2] for sha in shas}] if len(shas) <= NAMED_FOLDERS else [])[0]
    notes = {sha: blob for path, blob in files.items() if (sha := path.replace("/", "")) in shas}
    sizes = repo.object_sizes(notes.values())
    with open_blobs(repo) as blobs:
        return [
            sha
            for sha, blob in notes.items()
            if 0 < sizes.get(blob, 0) <= NOTE_BYTES and _names_an_agent(blobs.read(blob))
        ]


def _names_an_agent(note: bytes) -> bool:
    return bool(re.search(_AGENT_LINES, (b"\n" + note).partition(b"\n---")[0]))
