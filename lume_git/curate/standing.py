"""Telling, without a model, a sentence that will stay true from one that tells of a day.

The cues cover English well, and a few other languages in their commonest forms.
"""

import re
from functools import cache

from lume_git.text.words import length

_DO = (
    "use|run|ask|keep|put|send|write|check|add|call|make|give|take|leave|let|tell|treat|get|set"
    "|sign|tag|pin|store|reply|answer|address|include|book|log|quote|wait|confirm|copy|cc|route"
    "|prefix|name|mention|open|deploy|merge|squash|test|back|prefer|format|round|escalate|stop"
)
_SAYS = r"(?:said|says|told|tells|asked|asks|insists?|insisted|reminded|made (?:it )?clear|warned)"
_CLAUSE = r"(?:^|[:;,—–\"“] ?|\b(?:and|so|but|please|to|we|i|you|should|must|will|'ll) )"
_PAST = (
    r"(?:\w+[^e\W]ed|came|got|went|saw|heard|found|was|were|been|had|did|made|took|ran|mind|knew)"
)

# Each cue has its weight; a sentence stands at two.
_CUES = (
    (
        3,
        r"\b(?:from (?:now|here|today|this point) on|going forward|henceforth|in (?:the )?future,)",
    ),
    (
        3,
        r"\b(?:standing|house|hard|golden|ground|new|team|general|firm) (?:rule|order|polic|instr)",
    ),
    (3, r"^(?:rule(?: of thumb)?|policy|convention|preference|remember|guideline)s?\b ?[:—–-]"),
    (3, r"\b(?:as a rule|by policy|the (?:rule|policy|convention) is)"),
    (3, r"\b(?:under no circumstances|no exceptions?)"),
    (2, rf"{_CLAUSE}(?:always|never) (?!{_PAST}\b|forget|seem)[a-z]"),
    (2, r"(?:^|[:;—–\"“] ?|please |, )(?:do not|don't) (?!know|think|see|remember|have|und)\w"),
    (2, r"\b(?:must|shall|may (?:only|not|never))\b(?! (?:have (?:been|\w+ed)|admit|say))"),
    (2, r"\bshould (?:always|never|only|not)\b|\b(?:is|are) (?:never |not |always )?to be \w+ed"),
    (2, r"\b(?:prefers|dislikes|hates|can't stand|would rather|insists on|is allergic|loves)\b"),
    (
        2,
        r"\b(?:doesn't|does not|never) (?:want|like|eat|drink|take|accept)s?\b"
        r"|\b(?:i|we) prefer\b",
    ),
    (2, r"\b(?:wants|likes|expects) (?:me|us|all|every|each|no|his|her|their|\w+s)\b"),
    (2, r"\b(?:asked|told) (?:me|us) (?:not to|to (?:stop|never|always|avoid|only|keep))"),
    (2, r"\b(?:off[- ]limits|forbidden|prohibited|banned|not (?:allowed|permitted)|mandatory)\b"),
    (2, r"\b(?:needs?|requires?) (?:[\w']+ ){0,3}(?:approvals?|sign-?off|permission|reviewers)"),
    (2, r"^(?:no more|no one|nobody) \w+(?:s|ing)\b|^only [\w' ]{1,30} (?:can|may|is allowed)\b"),
    (2, r"^no (?:\w+ ){1,3}(?:on \w+days|without|unless|after \d|before \d|ever)\b"),
    (2, rf"^(?:when(?:ever)?|if|before|after|every time|for (?:all|any))\b[^,]+, (?:{_DO})\b"),
    (2, r"^(?:avoid|make sure|be sure|remember to)\b"),
    (
        2,
        r"\b(?:we|i)(?:'ll| will) (?:always|never|only|no longer)\b|\bstandardi[sz](?:e|ed|ing) on",
    ),
    (2, r"\b(?:is|are) (?:always|never|only ever) \w+|\b(?:always|never) \w+[^s\W]s\b"),
    (1, rf"(?:^|: )(?:{_DO}) (?!\w+ed\b|of\b|with\b|is\b|was\b)"),
    (1, r"\b(?:whenever|every time|each time|by default|at all times|unless|without asking)\b"),
    (1, r"\b(?:every|all|any|each|anything|everything)\b|\bon (?:\w+days|weekends)\b"),
    (1, r"\b(?:should|ha(?:s|ve) to|needs? to|needs|requires?|belongs?|go(?:es)? (?:to|in|thr))"),
    (
        1,
        r"\b(?:only|instead of|rather than|no longer|any ?more|permanently|for good)\b"
        r"|, (?:not|never) ",
    ),
    (1, rf"\b(?:{_SAYS}|agreed|decided|decision|settled on|policy|convention|default)\b"),
    (1, r"\b(?:is|are) now\b|\bnow (?:\w+s|use|go|live)\b"),
    (2, r"\b(?:всегда|никогда не \w+(?:й|йте|ть)\b|впредь|отныне|нельзя|предпочитает|запрещено)"),
    (2, r"\b(?:ab (?:jetzt|sofort)|künftig|niemals|bevorzugt|désormais|ne jamais|préfère)\b"),
    (
        2,
        r"\b(?:a partir de ahora|de ahora en adelante|prefiere)\b"
        r"|^(?:nunca|siempre|immer|toujours) ",
    ),
    (2, r"以后|今后|必须|一律|禁止|不要|永远|偏好|今後|必ず|ないこと|앞으로|항상|절대|반드시"),
)
_AGAINST = (
    (3, r"[?？]\W*$|^\[.\]|\b(?:to-?do|tbd|not sure|wonder\w*|maybe|perhaps|might|probably)\b"),
    (2, r"\b(?:tonight|tomorrow|yesterday|for now|right now|at the moment|for the time being)\b"),
    (
        2,
        r"(?<!from )(?<!as of )(?<!starting )\btoday\b|\b(?:temporar\w+|so far|this time|just once)",
    ),
    (
        2,
        r"\b(?:this|next) (?:morning|afternoon|evening|week(?:end)?|sprint|\w+day)\b"
        r"|今天|明天|сегодня",
    ),
    (
        2,
        r"\b(?:by|until|till|before) (?:\w+day\b|noon|eod|the end of|lunch)"
        r"|\buntil (?:the|it|we|i)\b",
    ),
    (2, r"\b(?:error|exception|warning|traceback|failed with|printed|returned)\b.{0,12}[:\"“]"),
    (
        1,
        r"^(?:i |we )?(?!agreed|decided|asked|learned|settled)(?:\w{2,}[^e\W]ed|ran|sent|wrote|read"
        r"|went|took|spent|made|found|got|had|did|built|met|paid|saw)\b",
    ),
    (1, r"\b(?:was|were|had|didn't|did not|still|yet)\b|#\d"),
)
_LESSON = r"^(?:lesson(?: learned)?|gotcha|til|note to self|takeaway|tip)\b|\bturn(?:s|ed) out\b"
_TECHNICAL = r"`[^`]+`|\s--[a-z]|\b[A-Z]+_[A-Z_]+\b|\b\w+\.(?:py|js|ts|toml|ya?ml|json|conf|sh)\b"
_RULES_HEADING = r"(?i)\b(?:rules?|preferences?|polic(?:y|ies)|conventions?|guidelines?)\s*$"
_STANDS_AT = 2
_WORDS = range(3, 81)


def is_standing(sentence: str, heading: str = "") -> bool:
    """Whether `sentence` reads as a rule, a preference or a lasting decision."""
    if length(sentence) not in _WORDS:
        return False
    plain = _plain(sentence)
    weights = [weight for weight, cue in _compiled(_CUES) if cue.search(plain)]
    weights += [1] if re.search(_RULES_HEADING, heading) else []
    if sum(weights) < _STANDS_AT:
        return False
    against = sum(weight for weight, cue in _compiled(_AGAINST) if cue.search(plain))
    return sum(weights) - against >= _STANDS_AT


def is_lesson(sentence: str) -> bool:
    """Whether it is announced as something learned about a tool or a system."""
    announced = re.search(_LESSON, _plain(sentence)) and not sentence.endswith("?")
    return bool(announced) and is_technical(sentence) and length(sentence) in _WORDS


def is_technical(text: str) -> bool:
    return re.search(_TECHNICAL, text) is not None


def _plain(sentence: str) -> str:
    """In lower case, without emphasis, and with code as one neutral word."""
    folded = re.sub(r"`[^`]*`", "code", sentence.lower().replace("’", "'"))
    return re.sub(r"^\W*(?:\d\d?:\d\d\W+)?", "", re.sub(r"[*_]{1,3}", "", folded))


@cache
def _compiled(cues: tuple[tuple[int, str], ...]) -> list[tuple[int, re.Pattern[str]]]:
    return [(weight, re.compile(cue)) for weight, cue in cues]
