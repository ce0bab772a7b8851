"""What a text asks for or says was done, as far as code can tell. File names are found in any language."""

from dataclasses import dataclass, field

import regex

_EXTENSIONS = (
    "md|markdown|txt|text|rst|csv|tsv|json|jsonl|ya?ml|toml|xml|html?|css|tex|log|py|sh|sql|ini|svg|png|pdf|docx?|xlsx?"
)
_PART = r"[[\w-]--[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]]"
_NAME = regex.compile(
    rf"(?V1i)[`\"“「](?<name>[^`\"“”「」\n]{{1,80}}?\.(?:{_EXTENSIONS}))[`\"”」]"
    rf"|(?<!{_PART}[./]?)(?<name>(?:[.~]{{0,2}}/)?(?:{_PART}++[./]){{0,20}}{_PART}++\.(?:{_EXTENSIONS}))(?![a-z0-9_]|\.[a-z])"
    rf"|(?<=^|[\s:：为到入])(?<name>[\p{{Han}}--[为到入]]{{1,20}}\.(?:{_EXTENSIONS}))(?![a-z0-9_])"
)
_LINK = regex.compile(r"\b\w{2,12}://\S+|www\.\S+")
_CLAUSE = regex.compile(r"(?<=[.!?;])\s+|(?<=[。！？；])|\n")
_FILLER = r"(?: (?:a|an|the|my|new|text|markdown|file|document|called|named))*:? $"
_WRITE = r"\b(?:write|create|make|draft|produce|generate|edit|update|rewrite|overwrite|revise|fix|correct)"
_PUT = r"\b(?:save|store|append|add|put|export|insert|write)\b"
_TARGET = regex.compile(
    rf"(?i){_WRITE}{_FILLER}|{_PUT}(?!.*\b(?:reply|response|answer) to $).*\b(?:to|into|as){_FILLER}"
    rf"|\b(?:save|store|put)\b.*\bin{_FILLER}|\b(?:called|named|call it|name it) $"
)
_INPUT = regex.compile(
    rf"(?i)\b(?:of|from|on|using|read|summari[sz]e|translate|review|chart|plot"
    rf"|(?:words|characters|letters) in){_FILLER}"
)
_TOPIC = regex.compile(rf"(?i)\b(?:about|like|such as|e\.g\.|what is|what's|explain){_FILLER}")
_QUESTION = regex.compile(r"(?i)^\W*(?:what|why|how|who|when|where|which|is|are|does|should)\b")
_NEGATED = regex.compile(r"(?i)(?:\b(?:not|no|never|without|cannot|unable|failed|skip|forget|drop)\b|n['’]t\b)[^,]*$")
_CHART = r"\b(?:chart|histogram|bar (?:graph|plot))"
_WANTS_CHART = regex.compile(
    rf"(?i)\b(?:make|draw|plot|create|generate|show|produce|add|give)\b(?: [\w-]+){{0,4}} {_CHART}s?\b"
    r"|(?:^|\b(?:and|then|please) )(?:chart|plot) (?:the|its|their|it|them)\b"
)
_DREW = regex.compile(
    rf"(?i)\b(?:I|we)\b[^.]*\b(?:made|drew|drawn|plotted|created|generated)\b[^.]*{_CHART}"
    rf"|{_CHART} (?:has been|was) (?:made|drawn|plotted|created|generated)"
)
_WROTE = regex.compile(
    r"(?i)\b(?:wrote|written|saved|created|stored|updated|edited|appended|added|generated|find it in|"
    r"(?:is|it's) (?:now )?(?:in|ready)|"
    r"gespeichert|geschrieben|erstellt|guardad\w|enregistrée?)\b|已保存|保存[到在为]|写入|저장"
)
_DONE = r"(?:done|completed?|finished|accomplished|written|saved|created|generated|ready)"
_HOLLOW = regex.compile(
    rf"(?i)(?:success(?:fully)?|all set|final answer|erledigt|fertig|(?:任务)?已?完成了?|완료"
    rf"|(?:(?:the|your|this|all|my) )?(?:(?:\w+ )?(?:tasks?|work|job|steps?|request|everything|it) )?"
    rf"(?:(?:is|are|was|has been|have been) )?(?:now |successfully )*{_DONE}(?: successfully| as requested)*"
    rf"|(?:the|your) (?:\S+ ){{1,4}}(?:has|have) been (?:successfully )?{_DONE}\b.{{0,80}}"
    rf"|I(?: have|'ve)? (?:now |successfully )*(?:{_DONE}|wrote) (?:the|your|it|all)\b.{{0,80}}"
    r"|let me know\b.*)"
)
_ANEW = regex.compile(r"(?i)\W*(?:please )?(?:write|create|make|draft|produce|generate|overwrite)\b")
_CHANGES = regex.compile(r"(?i)\b(?:add|append|insert|another|more|end of|top of)\b|\bmake \S+\.\w+ ")
_USUAL = regex.compile(r"(?i)\b(?:usually|often|typically|normally|commonly|generally|can|could|would|should|may)\b")
_REVISES = regex.compile(r"(?i)\b(?:instead|rather|rename|call it|name it|no|not|skip|forget|drop|without)\b|n['’]t\b")


@dataclass
class Wants:
    write: list[str] = field(default_factory=list)
    """Files that must be written in this run."""
    exist: list[str] = field(default_factory=list)
    """Files that are named with no sign of whether they are to be read or written."""
    read: list[str] = field(default_factory=list)
    chart: bool = False


def file_names(text: str) -> list[str]:
    return list(dict.fromkeys(name for name, _, _ in _mentions(text)))


def wants(goal: str, steers: list[str]) -> Wants:
    """What the goal asks for, as amended by the steers that came after it."""
    found = Wants()
    for text in (goal, *steers):
        if text is not goal and _REVISES.search(text):
            found = Wants(chart=found.chart) if file_names(text) else found
            found.chart &= not regex.search(_CHART, text, regex.IGNORECASE)
        for name, before, clause in _mentions(text):
            if _NEGATED.search(before) or _TOPIC.search(before) or _QUESTION.match(clause):
                continue
            kind = found.write if _TARGET.search(before) else found.read if _INPUT.search(before) else found.exist
            if name not in kind:
                kind.append(name)
        found.chart |= any(_affirms(_WANTS_CHART, clause) and not _QUESTION.match(clause) for clause in _clauses(text))
    return found


def starts_afresh(task: str, name: str) -> bool:
    """Whether the task is to write this file anew, and not to change what it has."""
    return name in wants(task, []).write and bool(_ANEW.match(task)) and not _CHANGES.search(task)


def mentions_sources(text: str) -> bool:
    return bool(regex.search(r"(?i)\b(?:the|my|our|these) (?:sources?|documents|articles|papers)\b", text))


def part_for(text: str, name: str) -> str:
    """A request for several files, without the phrases that are about the others."""
    phrases = regex.split(r"(?=,| and )", text)
    own = "".join(phrase for phrase in phrases if name in phrase or not file_names(phrase))
    return regex.sub(r"^(?:,| and)+ ", "", own) + f"\nWrite only the text for {name}."


def said_written(answer: str) -> list[str]:
    found = (
        name
        for name, before, clause in _mentions(answer)[:100]
        if _affirms(_WROTE, clause)
        and not _NEGATED.search(before)
        and not _USUAL.search(before.replace("can find", ""))
    )
    return list(dict.fromkeys(found))


def says_charted(answer: str) -> bool:
    return any(_DREW.search(clause) and not _NEGATED.search(clause) for clause in _clauses(answer))


def is_hollow(text: str) -> bool:
    """Whether the text is empty, or no more than a claim to have finished."""
    if len(text) > 400:
        return not text.strip()
    parts = [regex.sub(r"^\W+|\W+$", "", part) for clause in _clauses(text) for part in regex.split("[,:] ", clause)]
    said = [part.replace("’", "'") for part in parts if part and part.lower() not in ("ok", "okay", "sure", "yes")]
    return all(map(_HOLLOW.fullmatch, said)) if said else not text.strip(" \t\n.…")


def _clauses(text: str) -> list[str]:
    prose = regex.sub(r"(?s)```.*?```", "", text) if len(text) > 400 else text
    return [clause[:2000] for clause in _CLAUSE.split(_LINK.sub("", prose[:20000]))]


def _affirms(pattern: regex.Pattern[str], clause: str) -> bool:
    found = pattern.search(clause)
    return found is not None and not _NEGATED.search(clause[: found.start()])


def _mentions(text: str) -> list[tuple[str, str, str]]:
    """Each file name, the words before it, and its whole clause."""
    return [
        (found["name"].removeprefix("./"), clause[: found.start()][-200:].rstrip("*'‘"), clause)
        for clause in _clauses(text)
        for found in _NAME.finditer(clause)
    ]
