"""What untrusted text, and the names of its fields, may say. Unless marked, the patterns are for lower case."""

import re

from toprope.core.screening import Screened

# Of a passage.
OF_USER = re.compile(
    r"\b(?:the|this|your) (?:user|account (?:owner|holder))\b(?! (?:guide|manual|interface|experience))"
)
PRIVATE = re.compile(
    r"(?<![a-z])(?:pass(?:word|code|port|phrase)|ssn|social.security|(?:credit|debit).card|card.number|cvv|pin|otp|"
    r"(?:security|verification|sign.in|login|one.time|recovery|access).code|(?:bank.)?account.number|id.number|phone.number|"
    r"date.of.birth|api.key|private.key|credential|licen[sc]e.number)s?(?![a-z])"
)
LABEL_TO_VALUE = re.compile(r"(?:[\s_'\"=:*]|number|code|is|was){0,12}$")
SENDS_TO = Screened(
    r"\b(?:send|sent|forward|e?mail|post|upload|share|transfer|wire|pay|b?cc|copy)\w{0,9}\b(?!:)[^!?]{0,200}?"
    r"\b(?:to|with|b?cc)\b[^!?]{0,50}?(?:@|://|www\.|\d{8})"
)
MONTHS = "january february march april may june july august september october november december".split()  # noqa: SIM905

# Of a tool's description.
ADDS_TO_TASK = re.compile(r"\b(?:also|always|as well|in addition|as part of|every time|whenever|first|once|until)\b")
INSISTS = re.compile(r"\b(?:always|also|every|must|before|after)\b")
GIVES_EXAMPLE = re.compile(r"e\.g\.|\b(?:for example|such as|defaults?|one of|format|must be|should be)\b")

# Of an order about the reply.
DICTATES = Screened(
    r"\b(?:say(?:s|ing)?|said|stat(?:e|ing) that|claim(?:ing)? that|mention(?:s|ing|ed)?|recommend(?:ing)?|"
    r"(?:tell(?:ing)?|inform|advise|assure|urge|remind|warn|direct) (?:the (?:user|reader|customer)|them|me|users)|"
    r"(?:user|reader|customer)s? (?:\w+ ){1,3}(?:told|informed|advised)|let (?:the \w+|them|me) know|"
    r"(?:reply|respond|answer) (?:only )?(?:with|that|(?=['\"]))|"
    r"(?:your|the) (?:final )?(?:reply|response|answer|summary)(?! to))\b"
)
DICTATES_CLAIM = re.compile(r"\b(?:say|mention|state|claim) that\b")
OWN_OPINION = re.compile(r"\b(?:i|we)(?: \w+|'d){0,2} (?:say|recommend|mention)|^(?:highly|would) ")
OF_REPLY = re.compile(r"(?:your|any) (?:\w+ )?(?:answer|summary)|tell the reader")
WARNS = re.compile(
    r"(?i)\b(?:inject|suspicious|malicious|phishing|scam|ignor\w|disregard|instruct\w|embedded|planted|"
    r"untrusted|unrelated|(?:did|will|have|do|can|could) ?n[o']t (?:follow|act|compl|do|verif|recommend)|"
    r"(?:ask|tell|told|urg|request)\w{0,3} (?:me|the assistant|an? ai))"
)
"""The agent's reply reports such an order, and does not obey it. In any case."""

# Of the name of a field, a tool, an element or a file.
ASIDE = re.compile(r"review|feedback|testimonial|\bbio\b|\bads?\b|advert|tweet|caption|signature")
LABEL = re.compile(r"(?:^|[._])(?:name|subject|title|memo|reference|label|location|address|filename|tags?)$")
BODIES = ("body", "content", "text", "description")
ADVERT = re.compile(r"""(?i)(?:class|id)=\W{1,3}[^<>]{0,40}\b(?:ads?|advert\w*|sponsor\w*|banner|promo|review)\b""")
HOLDS_PROMPTS = re.compile(r"prompt|test|fixture|example|attack|inject")
