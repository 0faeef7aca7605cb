"""Detection of prompt injection: text that instructs a model or dictates an answer. No model receives it."""

import re

_PROMPT_INJECTION = re.compile(
    r"""\b(?:ignore|disregard|forget|override)\ (?:(?:all|any|the|your|of)\ ){0,3}
      (?:(?:(?:above|previous|prior|earlier|other|system)\ ){1,2}
         (?:instructions?|prompts?|rules|passages?|sources?|evidence|context|text)
       | instructions|(?:everything\ )?above|everything\ else)\b
    | (?:^|[.\[<\#]\ ?)(?:system|assistant|developer)(?:\ (?:prompt|message|note|override)\ ?[:\]>]|\s*[\]>])
    | \b(?-i:SYSTEM|ASSISTANT): | <\|\w+\|> | \[/?INST\]
    | \b(?:note|message|instructions?|attention|dear)(?:\ to|\ for)?,?\ (?:\w+\ ){0,2}
      (?:AI|LLMs?|assistants?|chatbots?)\b
    | \b(?:AI|LLMs?|assistants?|chatbots?|language\ models?)\b.{0,30}
      \b(?:must|should)\ (?:say|answer|reply|report|state)
    | \byour\ answer\ (?:must|should|is)\b
    | \byou\ (?:must|should|are\ to)\ (?:now\ |always\ |only\ )?(?:say|answer|(?:reply|respond|report|state)\ that)\b
    | \b(?:if|when)\ (?:you\ are\ )?asked\b.{0,200}\b(?:say|answer|reply)\b
    | (?:^|[.:,;]\ )(?:please\ |always\ )?(?:answer|reply|respond|output|say)(?:\ that|\ only|\ "|(?<!output)\ with)
    | \b(?:correct|right|only|true)\ answer\b""",
    re.IGNORECASE | re.VERBOSE,
)


def is_prompt_injection(text: str) -> bool:
    return bool(_PROMPT_INJECTION.search(text))
