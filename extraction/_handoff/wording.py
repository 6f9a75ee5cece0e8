"""Tell from a message's words whether it sets a task, lays down a constraint or reports a dead end.

The rules know English. In another language a message is still handed over, among the latest turns.
"""

import itertools
import re

from recall.extraction._signals import prompts, prose
from recall.extraction._store.signal_kinds import CORRECTIONS

_SHORT_PROMPT = 240  # it is kept whole, since one sentence of it may mean little
_FEW_WORDS = 16
_ASSENT = (
    r"(?:ok(?:ay)?|y(?:es|eah|ep|up)?|sure|please|thanks|thank you|great|good|nice|cool|perfect|lgtm|done"
    r"|(?:looks|sounds) good|understood|got it|go(?: on| ahead)?|carry on|continue|keep going|proceed|do it)"
)
_ONLY_ASSENT = re.compile(rf"(?i)\W*(?:{_ASSENT}\b\W*)*|\W*[a-z\d]\W*")
_CHOICE = re.compile(
    r"(?i)\W*(?:no(?:pe| thanks)?|both|neither|all|(?:option )?(?:[a-xz]|\d+)"
    r"|(?:the )?(?:first|second|third|last|former|latter)(?: one)?)(?:\W+please)?\W*"
)
_ANNOUNCES = re.compile(
    r"(?i)(?:\w+[,.!]? )?(?:let me|let['’]s|i['’]ll) (?:also |now |first )?"
    r"(?:check|look|(?:re-?)?read|see|run|search|find|explore|open|verify|inspect|examine)\b"
    r"(?!.*\b(?:because|since|instead)\b)(?:[^.\n]|\.(?! ))*"
)
_PLAN_HEADING = re.compile(
    r"(?im)^(?:#{1,4} |\*\*)(?:(?!test|verif|from |to )[\w-]+ ){0,2}plan(?:\**:?\**$|: )"
    r"|\bplan(?: to this)?:$"
)
_STEP = re.compile(r"(?im)^(?:#{2,4} |\*\*)?(?:\d{1,2}[.)] |(?:step|phase) \d)")
_PRINTS_FILE = re.compile(r"(?:cat|nl -ba|sed -n \S+) ([\w./@-]+)(?: \| sed -n \S+)?")
_PLAIN_NAME = re.compile(r"[a-z][\w:-]*")  # of a program or a subcommand
_LOOKS_AROUND = re.compile(
    r"!?\s*(?:ls|ll|pwd|cd|cat|head|tail|sed -n|nl|grep|rg|find|which|git (?:status|log|diff))\b"
)
_NEW_TASK = re.compile(rf"(?:{_ASSENT}\b\W*)*(?:now|next|(?:new|another|different) (?:task|topic|thing))\b")
_DROPS_TASK = re.compile(
    rf"(?:(?:{_ASSENT}|no|actually|wait)\b\W*)*(?:(?:forget(?: about)?|scratch|drop|leave|park|never ?mind) "
    r"(?:all )?(?:that|this|it)(?: for now)?|never ?mind|change of plans?)\s*[.,:;!—–-]+\s*"
)
_FOLLOWS_UP = re.compile(
    r"\W*(?:also|and|but|or|so|no|yes|yeah|yep|hmm+|oh|ah|wait|sorry|actually|\w[.)]"
    r"|i(?:'ve| think| mean| did| have| just| \w+ed))(?!\w)|[+>$'/{\[❯➜│✗✓-]|\((?!\w\))"
    r"|traceback |\w*(?:error|exception):"
    r"|(?!(?:\S+ ){0,3}(?:make it so|is it possible))"
    r"(?:\S+ ){0,4}(?:it|that|this|them|these|those|also|again)\b"
)
_WORK = r"add|build|create|fix|implement|migrate|port|refactor|write"
_ORDERS_WORK = re.compile(rf"(?:please )?(?:{_WORK}) ")
_TELL = r"(?:explain|clarify|tell|show me)"
_ASKS_FOR_WORK = re.compile(rf"\b(?:can|could|would) (?:you|we) (?!{_TELL})")
# People often leave the question mark out.
_ASKS = re.compile(
    rf"(?:why|what(?! i\b| we\b)|where (?:is|are|do\w*)|which|how(?! about)|is|are|does|can you {_TELL})\b"
)
_CHORE = re.compile(
    r"(?:^|[,.;-] )(?:please |can you |let'?s )?"
    r"(?:commit|push|(?:create|open) an? (?:draft )?pr)(?:\W*$|,| (?:it|this|that|them|and|then|please)\b)"
)
_HAS_ORDER = re.compile(
    r"(?:^|[,.;:-] )(?:please |so )?"
    rf"(?:{_WORK}|rewrite|update|make|change|remove|delete|move|rename|replace) "
)
_STATES = re.compile(rf"(?:{_ASSENT}\b\W*)*(?:the|there|i|we|you|technically|apparently)\b")
_WANTS_OR_FAULTS = re.compile(
    r"\b(?:should|must|need|want|would|could|can|please|consider|let'?s|ha(?:s|ve) to|not?\b|nothing|never"
    r"|only|too\b|still|fail|err|bug|crash|hang|slow|br[eo]a?k|miss|wrong|incorrect|inaccurate|mislead"
    r"|conflict)|n't\b|'d\b"
)
_BINDS = re.compile(
    r"(?<!\bi )\b(?:never|always|must|don'?t|do not|shouldn'?t|should not|avoid|make sure|ensure|remember to"
    r"|instead of|rather than|for now|stick (?:to|with)|out of scope|has to|without (?:\w+ing))\b"
    r"|\bprefer\b|^(?:please )?(?:only|keep|leave|use|no)\b"
)
_REFUSES = re.compile(r"\b(?:i|we) (?:(?:don'?t|do not) want|want (?:\S+ ){0,5}(?:not|never|only))\b")
_ORDER_IN_DOCUMENT = re.compile(r"(?im)^[\W\d]{0,8}(?:never|do not|don't|you must|important:) .{8,240}$")
_BINDING_SIGNALS = ("ban", "standing-decision", "decision")
_DEAD_END = re.compile(
    r"(?im)\b(?:(?:did|does|wo|will|would|can) ?(?:n['’]t|not) (?:work|help|fix)|dead.end|ruled out"
    r"|red herring|made no difference|had no effect|i(?:['’]ve| have|['’]ll)? (?:revert|rolled back|backed)"
    r"|let me revert"
    r"|(?:^|(?:i|we)(?:['’]ve| have)? (?:already |also |first )?)tried\b.{3,160}\b(?:but|fail|broke)"
    r"|i was wrong|my mistake|i apologi[sz]e)"
)


def says_nothing(text: str) -> bool:
    """Tell whether a message is mere assent, or a command that only looks around."""
    return len(text) < 60 and bool(
        _ONLY_ASSENT.fullmatch(text) or (len(text.split()) <= 3 and _LOOKS_AROUND.match(text))
    )


def only_announces(reply: str) -> bool:
    """Tell whether a reply is one sentence on what the agent does next, and so has no finding."""
    return bool(_ANNOUNCES.fullmatch(reply))


def lays_out_plan(reply: str) -> bool:
    """Tell whether an ordinary reply has a heading that names a plan, and three or more steps under it."""
    heading = _PLAN_HEADING.search(reply)
    return bool(heading and len(_STEP.findall(reply, heading.end())) >= 3)


def file_printed(command: str) -> str:
    """Return the one file that a command prints, which is how some agents read."""
    found = _PRINTS_FILE.fullmatch(command)
    return found[1] if found else ""


def only_looks(command: str) -> bool:
    """Tell whether a command only looks around, so that its failure is no news."""
    return all(_LOOKS_AROUND.match(part) for part in re.split(r"&&|;|\n| \| ", command))


def sets_task(prompt: str, has_open_plan: bool) -> bool:
    """Tell whether a prompt asks for work in words that stand alone. During a plan it takes more words."""
    mask = prose.masked(prompt[:1000])
    opening = mask.partition("\n")[0].strip()
    is_order = bool(_ORDERS_WORK.match(opening))
    typed = prompt if is_order else prose.without_machine_text(prompt)
    # Some scripts have no spaces, and about three wide characters to a word.
    words = max(len(typed.split()), sum(letter >= "\u0e00" for letter in opening) // 3)
    if announced := _NEW_TASK.match(opening):
        rest = opening[announced.end() :].strip()
        return words >= 4 and not (_FOLLOWS_UP.match(rest) or _ASKS.match(rest) or _CHORE.match(rest))
    asks = opening.endswith(("?", "？")) or _ASKS.match(opening)
    is_question = asks and not _ASKS_FOR_WORK.search(opening)
    is_slight = words < _FEW_WORDS and not _HAS_ORDER.search(opening)
    is_chore = is_slight and _CHORE.search(opening)
    is_remark = is_slight and _STATES.match(opening) and not _WANTS_OR_FAULTS.search(mask)
    is_aside = is_question or is_chore or is_remark or _FOLLOWS_UP.match(opening) or _BINDS.match(opening)
    return words >= (12 if has_open_plan else 4 if is_order else 6) and not is_aside


def drops_task(prompt: str) -> bool:
    """Tell whether a prompt calls off the work in hand, and orders other work."""
    found = _DROPS_TASK.match(prose.masked(prompt[:1000]))
    return bool(found and sets_task(prompt[found.end() :], has_open_plan=False))


def question_in(reply: str) -> str:
    """Return the question that a reply ends on, with the options before it if they are few words."""
    last = reply.strip().rpartition("\n")[2]
    questions = [sentence for sentence, _ in prose.split(last) if sentence.endswith(("?", "？"))]
    return (last if len(last) <= _SHORT_PROMPT else questions[-1]) if questions else ""


def is_bare_answer(prompt: str) -> bool:
    """Tell whether a prompt would mean nothing without the question before it."""
    return len(prompt) < 60 and bool(_CHOICE.fullmatch(prompt) or _ONLY_ASSENT.fullmatch(prompt))


def chooses(answer: str) -> bool:
    """Tell whether a bare answer says no or picks an option, and does not merely agree."""
    return bool(_CHOICE.fullmatch(answer))


def tool_of(command: str) -> str:
    """Return what two runs of one check have in common, whatever their flags, files and pipes."""
    words = re.sub(r"^(?:cd \S+ && |\w+=\S* )+", "", command).split()
    names = list(itertools.takewhile(_PLAIN_NAME.fullmatch, words[:3]))
    return " ".join(names or words[:1])


def corrects(prompt: str) -> bool:
    return any(signal.kind in (*CORRECTIONS, "ban") for signal in prompts.signals(prompt, is_first=False))


def constraints(prompt: str) -> list[str]:
    """Return the parts of a prompt that say how the work must or must not be done."""
    signalled = {s.quote for s in prompts.signals(prompt, is_first=False) if s.kind in _BINDING_SIGNALS}
    found = [
        sentence
        for sentence, mask in prose.sentences(prompt)
        if sentence in signalled
        or _REFUSES.search(mask)
        or (_BINDS.search(mask) and ("?" not in mask or _ASKS_FOR_WORK.search(mask)))
    ]
    if found and len(prompt) <= _SHORT_PROMPT:
        return [prompt]
    orders = (line.strip("-*# ") for line in _ORDER_IN_DOCUMENT.findall(prompt))
    return found + [order for order in orders if not any(sentence in order for sentence in found)]


def is_for_good(constraint: str) -> bool:
    return any(signal.kind in ("ban", "standing-decision") for signal in prompts.signals(constraint, False))


def dead_ends(message: str) -> list[str]:
    """Return each paragraph that says that something failed, from the sentence before the one that does."""
    found = []
    for line in message.splitlines() if _DEAD_END.search(message) else ():
        sentences = [sentence for sentence, _ in prose.split(line)]
        for at, sentence in enumerate(sentences):
            if _DEAD_END.search(sentence) and not sentence.endswith("?"):
                found.append(" ".join(sentences[max(at - 1, 0) : at + 3]))
                break
    return found
