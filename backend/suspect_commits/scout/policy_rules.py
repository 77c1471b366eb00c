"""Sorts the sentences of a project's policy files by the kind of rule that they state. English only."""

import re
from collections.abc import Iterator

from suspect_commits.scout.words import plain

_PR = r"(?:pull[ -]requests?|prs?|patches|(?:code )?contributions?)"
_NOT = r"(?:\b(?:not|never|no longer|cannot)|n't)"
_OUTSIDE = r"(?:(?:any|new|external|outside|public|community|third[- ]party|unsolicited|code|github) )*"
_AI = (
    r"\b(?:ai|llms?|generative|chatgpt|copilot|language models?|coding (?:agents?|assistants?)|machine[- ]generated)\b"
)
_REFUSED = (
    rf"(?:{_NOT} (?:be |being |currently )*(?:accepted|allowed|permitted|welcome|merged|reviewed)"
    r"|\b(?:will be|are|is|get) (?:automatically |immediately |strictly )?"
    r"(?:closed|rejected|ignored|declined|prohibited|forbidden|banned))"
)
_REFUSE = rf"{_NOT} (?:currently |presently |able to |be )*(?:accept(?:ing)?|tak(?:e|ing)|open to|allow|merge)"
_DO_NOT_SEND = r"\b(?:do not|don't|never) (?:open|send|submit|create|file)"

_REFUSAL = re.compile(
    rf"(?:{_REFUSE}|{_DO_NOT_SEND}(?: an?)?|^\W*no(?=[^.]{{0,30}}(?:requests|prs|patches|contributions)\b)"
    rf"|\bclosed to|\baccepts? no) {_OUTSIDE}{_PR}\b(?P<after>.*)"
    rf"|(?:^\W*|[,;:] |\b(?:all|so|and|that) ){_OUTSIDE}{_PR}(?: (?:to|on|against|in) this (?:\w+ )?\w+)?"
    rf"(?: (?:are|is|will|can))?(?: currently)? ?{_REFUSED}(?P<rest>.*)"
)
# What follows "no pull requests" and narrows it: "without tests", "for typos", "that only reformat".
_NARROWED = re.compile(
    r"\b(?:without|unless|until|before|if|when|that|which|whose|with|containing|lacking|except|after|against|directly"
    r"|larger|bigger|over|solely|only|just|generated|written|made|created|adding|changing|is too|are too"
    r"|(?:for|to|on|in|from) "
    r"(?!(?:now|this|the (?:time|moment|project|repo)|github|outside|external|non|third|the public)))"
    r"\b"
)
_CONDITION = re.compile(r"\b(?:if|unless|when|otherwise|without|until|failing)\b|^\W*for (?!now\b)")
_AI_BAN = re.compile(
    rf"(?:{_REFUSE}|{_DO_NOT_SEND}|{_NOT} (?:use|permit)|\bprohibits?|\bforbids?|\bbans?|^\W*no)\b[^.]{{0,60}}{_AI}"
    rf"|{_AI}[^.]{{0,80}}{_REFUSED}"
)
_AI_TERMS = re.compile(r"\b(?:without|unless|undisclosed|unreviewed|untested|if you (?:do not|don't|cannot|can't))\b")
_CLAIM = re.compile(
    r"\b(?:must|need to|have to|required to|should|please)\b[^.]{0,30}"
    r"\b(?:be assigned|get assigned|claim (?:the|an|it)|(?:ask|request|wait)\b[^.]{0,30}\bassign\w*|assign yourself)"
    r"|\b(?:claim|assigned|assignment)\b[^.]{0,50}\bbefore (?:you )?(?:start|begin|work|open|submit)"
    r"|\bbefore (?:you )?(?:start|begin|work|open|submit)[^.]{0,70}\b(?:claim|assigned|assignment)\b"
    rf"|\b(?:unassigned issues?|not assigned|without (?:being assigned|assignment))\b[^.]{{0,40}}{_REFUSED}"
    r"|\bonly\b[^.]{0,40}\bassigned to you|\bcomment\b[^.]{0,40}\bto claim\b"
)
_NO_CLAIM = re.compile(rf"\bno need\b|{_NOT} (?:need|have to|required|necessary|assign|ask|claim)")
_SIMPLE = {
    "cla": r"\bcla\b|contributor licen[sc]e agreement|developer certificate of origin|\bdco\b|signed-off-by",
    "evidence_required": (
        r"\b(?:must|should|required?|needs?|please|include|add|provide|attach)\b[^.]{0,50}"
        r"\b(?:tests?|screenshots?|benchmarks?|reproduction|proof|evidence)\b"
    ),
    "pr_limits": (
        rf"\b(?:at most|no more than|maximum of|limit(?:ed)? (?:of|to)|only one)\b[^.]{{0,30}}\b(?:{_PR}|lines)\b"
        rf"|\b(?:one|\d+) (?:open )?{_PR} (?:at a time|per)\b|\bkeep\b[^.]{{0,20}}\b{_PR} small"
    ),
    "discuss_first": (
        r"\b(?:discuss|open an issue|file an issue|start a discussion|proposal)\b[^.]{0,70}\b(?:first|before|prior)\b"
        r"|\b(?:before|first)\b[^.]{0,70}\b(?:discuss|open an issue|file an issue|start a discussion)"
    ),
    "branch_naming": r"\bbranch(?:es)?\b[^.]{0,40}\b(?:named?|naming|prefix(?:ed)?)\b|\bname your branch",
    "contacts": (
        r"[\w.+-]{1,60}@[\w-]{1,60}\.[a-z]{2,}|\b(?:discord|slack|mailing list|matrix room|zulip)\b"
        r"|\bsecurity advisor|\bprivate(?:ly)? (?:vulnerability )?report|\breport\b[^.]{0,40}\bprivately"
    ),
}
_CHANNEL = re.compile(
    r"(?i)\b(?:instead|mailing list|gerrit|gitlab|codeberg|discussions?|forum|(?:open|file) an issue)\b"
)


def sentences(text: str) -> list[str]:
    """Templates give their rules in HTML comments, so those stay. Code does not."""
    text = re.sub(r"(?ms)^ *```.*?(?:^ *```|\Z)", "\n\n", plain(text))
    text = re.sub(r"<!--|-->", "\n\n", re.sub(r"(?m)^ *> ?|\*\*|__|`", "", text))
    text = re.sub(r"(?m)^(#{1,6} .*)$", r"\n\1\n", text)
    blocks = (" ".join(block.split()) for block in re.split(r"\n[ \t]*\n|\n(?= *(?:[-*+]|\d+\.) )", text))
    return [sentence[:600] for block in blocks for sentence in re.split(r"(?<=[.!?]) +(?=[A-Z])", block) if sentence]


def categories(sentence: str) -> Iterator[str]:
    text = re.sub(r"\[([^\]]*)\]\([^)]*\)", r"\1", sentence.lower()).replace("*", "")
    about_ai = re.search(_AI, text)
    if about_ai:
        yield "ai_ban" if _AI_BAN.search(text) and not _AI_TERMS.search(text) else "ai_rules"
    if claim := _CLAIM.search(text) and not _NO_CLAIM.search(text):
        yield "claim_required"
    simple = [category for category, pattern in _SIMPLE.items() if re.search(pattern, text)]
    yield from simple
    if about_ai or claim:
        return
    if refusal := _REFUSAL.search(text):
        after = re.split(r"[;,:—(]| - | because | since | as ", refusal["after"] or refusal["rest"] or "")[0]
        if not _NARROWED.search(after) and not _CONDITION.search(text[: refusal.start() + 1]):
            yield "no_pull_requests"
        elif re.search(r"\bwithout\b.*\b(?:tests?|proof|evidence|reproduction)\b", text):
            yield from {"evidence_required"} - {*simple}
        else:
            yield "forbidden_pr_types"
    elif re.search(rf"\b{_PR}\b[^.]{{0,80}}{_REFUSED}|{_REFUSE}\b[^.]{{0,40}}\b{_PR}\b", text):
        yield "forbidden_pr_types"
    elif (
        not simple and re.search(rf"\b{_PR}\b", text) and re.search(r"\b(?:may not|might not|unlikely|rarely)\b", text)
    ):
        yield "ambiguous"


def names_channel(sentence: str) -> bool:
    return _CHANNEL.search(sentence) is not None
