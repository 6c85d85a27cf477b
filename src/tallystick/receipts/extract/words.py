"""The word lists that receipts use. Unless a list says otherwise, it covers only English.

Names that end in `_WORDS` are sets of whole words, and most of the others are patterns.
"""

import re
from functools import cache

from tallystick.core.lazy_pattern import lazy_pattern
from tallystick.core.total_words import TOTAL_STEMS, TOTAL_WORDS


@cache
def any_of(*lists: str) -> re.Pattern[str]:
    """A regex that matches any of these patterns as a whole word or phrase, ignoring case."""
    return lazy_pattern(rf"\b(?:{'|'.join(lists)})\b", re.IGNORECASE)


def _either(words: str) -> str:
    """A pattern for any one of the words. An underscore stands for a space."""
    return "|".join(word.replace("_", " ") for word in words.split())


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


# Signs and directions
_ENDING = "(?:s|p?ed|p?ing)?"
FELL = _either(
    rf"fell fall(?:s|en|ing)? drop{_ENDING} declin\w+ decreas\w+ down dip{_ENDING} reduc\w+ "
    rf"shr[aiu]nk\w* slid slipped contract(?:ion|{_ENDING}) lost loss lower plung\w+ shed "
    r"slump\w* tumbl\w+ eased s[au]nk"
)
ROSE = _either(
    rf"grew grow(?:s|n|th|ing)? rose ris(?:e[sn]?|ing) up increas\w+ gain(?:ers?|{_ENDING}) "
    rf"climb{_ENDING} jump{_ENDING} higher profit surplus added surg(?:e[sd]?|ing) soar\w* "
    "rallied expanded recovered"
)
LOWERS = _either(r"cuts? cutting reduc(?:e[sd]?|ing) lower(?:s|ed|ing) decreas(?:e[sd]|ing)")
RAISES = _either(r"rais(?:e[sd]?|ing) increas(?:e[sd]|ing) boost\w* lift(?:s|ed|ing)")
"""Verbs that take an object, as in `cut the wait by 5 minutes`."""
NEGATIVE = _either(
    rf"{FELL} los[set]\w* deficit shortfall short less fewer below under behind cheaper smaller "
    r"minus negative ow(?:e[sd]?|ing) over(?:drawn|draft|spen[dt]|run) over_budget refund\w* "
    r"debit\w* withdr\w+ spen[dt]\w* paid pay(?:ments?)? expenses? charge[sd]? costs? out "
    r"out(?:flow|going|lay)s? purchases? fees? discounts? rebates? credits? cuts? "
    r"wr[io]t(?:e|ten)[-_]?offs? sav(?:e|ing)\w* differen\w+ debt drawdown "
    r"remov\w+ delet\w+ gap miss(?:ed|ing) verlust rückgang ausgaben perte baisse pérdida caída"
)
"""Words that carry a number's minus sign."""
LOSS_WORDS = ("loss", "lost", "deficit", "fell", "dropped", "decline", "decrease", "down")
CHANGE_WORDS = _set("change chg delta growth increase gain rise yoy mom")
DIFFERENCE_WORDS = CHANGE_WORDS | _set("diff difference variance")
GROWTH_WORDS = CHANGE_WORDS | {"return"}
SIGNED_WORDS = GROWTH_WORDS | _set("profit net balance result income earning margin flow total")
"""These can go either way, so a minus sign that is left out changes their meaning."""

MORE = _either("more higher greater larger bigger longer older heavier dearer above ahead_of over")
LESS = _either("less fewer lower smaller shorter younger lighter cheaper below behind under")
BEATS = _either("beats? trail(?:s|ed) ahead_of behind")
NO_NAME = _either(
    r"an? at from to of or on in for with is was were are has had now so about or \w+ed "
    "leaving reaching ending making bringing giving taking totall?ing averaging"
)
"""With one of these, the words before a figure are more than the name of what changed."""
RANK_WORDS = _set("rank position place")
"""These go up when their number goes down."""

# Hedges
ABOVE = _either("over above past more_than at_least exceed(?:s|ed|ing)?")
BELOW = _either("under below less_than fewer_than nearly almost")
ABOUT = _either(
    r"about around roughly approx(?:imately|\.)? circa ca\. some close_to estimated near rund etwa "
    "environ sim"
)
BEFORE_A_FIGURE = _either("an? another further additional just only nearly almost more_than")
"""These may come between a verb and its figure, as in `fell a further 5%`."""

# What a number names, when it is not a quantity
NUMBERED = _either(
    r"line row page room flight route error http exit rank no\. pid signal iso rfc pep chmod"
)
IDENTIFIED = _either(
    "item case test order invoice ticket issue account customer employee store batch sensor unit "
    "product user run"
)
"""A long number after one of these is an id only if the run saw it."""
FEW_OF = _either(
    "column step option part phase question floor gate week day month year quarter level tier "
    "grade top bottom base chapter figure table appendix sheet slide paragraph task method "
    "scenario group cluster zone round trial epoch"
)
VERSIONED = _either(
    r"version release python node(?:\.js)? java ruby php go rust django flask numpy pandas pytest "
    "react ubuntu debian windows macos ios android postgres(?:ql)? gemini tls apache arxiv section "
    "clause"
)
PARTS_OF_AN_ANSWER = _either(
    r"decimals? digits? significant d\.?p steps? ways? things? reasons? options? parts? sections? "
    "changes? edits? examples? spaces sentences? paragraphs? bullets? takeaways? findings? "
    "insights? observations? recommendations? suggestions? approaches"
)
LABEL_HEADINGS = _either(
    r"# no\.? rank index position priority severity confidence line step year quarter month week "
    "day period version invoice order ticket sku zip port code id"
)
ABOUT_HTTP = _either("https? endpoints? api routes? requests status_codes? servers?")
HTTP_REASONS = _either(
    "OK Created No_Content Moved Not_(?:Found|Modified) Bad_(?:Request|Gateway) Unauthorized "
    "Forbidden Too_Many Internal_Server Service_Unavailable Gateway_Time-?out"
)
SIZES_OF_CODE = _either("char(?:acter)?s? col(?:umn)?s? spaces? lines? args? arguments?")

# Labels
MONTHS = (
    "january", "february", "march", "april", "may", "june", "july", "august", "september",
    "october", "november", "december",
)  # fmt: skip
MONTH_NAME = "|".join(f"{month[:3].title()}(?:{month[3:]})?" for month in MONTHS)
"""A month's name, capitalised, in full or in three letters."""
OTHER_MONTH_NAME = _either("Sept Januar Februar März Mai Juni Juli Okt(?:ober)? Dez(?:ember)?")
"""One more English spelling, and the German ones."""
FOREIGN_MONTH_NAME = _either(
    "janvier février mars avril mai juin juillet août septembre octobre novembre décembre enero "
    "febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre"
)
"""French and Spanish. These count only after a day."""
_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
SYNONYMS = {
    word: group.split()[0]
    for group in (
        "mean avg average",
        "max maximum highest largest biggest peak",
        "min minimum lowest smallest",
        "std stddev stdev deviation",
        "percent pct percentage",
        "quantity qty",
        "amount amt",
        "female women woman",
        "male men man",
        "september sept",
        "1 first 1st",
        "2 second 2nd",
        "sec seconds",
        "3 third 3rd",
        "4 fourth 4th",
        *(f"{name} {name[:3]}" for name in (*MONTHS, *_WEEKDAYS)),
    )
    for word in group.split()
}
FILLER_WORDS = _set(
    "a an and are as at be by for from in is it its of on or per the to was were with yes no true "
    "false null nan none other value number num n sum total all overall"
)
"""Words that don't distinguish one label from another."""
FUNCTION_WORDS = _set(
    "about after also any been before being both but can could did do doe each either get had has "
    "have he her here him his how if into just least may me might more much must my not one only "
    "our out over own please shall she should so some still such than that their them then there "
    "these they thi those under up us we what when where which while who will within would you your"
)
"""Words that hold a sentence together but don't say its topic. Spelt as `terms` returns them."""
CONTRAST_WORDS = _set(
    "not non no without except excluding besides other than after before behind ahead beyond "
    "unlike rest remaining outside"
)
"""After one of these, a label may name what a number is not about."""
COMPARES = _either(
    r"versus vs against compar\w+ while whereas but next runner-up follow\w+ together combined "
    "above below beat\\w* trail\\w* twice half double"
)
"""With one of these, a sentence is about more than the row that it names."""
CLAUSE_BREAKS = _either("and while but whereas versus vs against followed_by then compared which")
COUNT_WORDS = _set("unit quantity count n order row item")
RATE_WORDS = _set("percent rate share")
MEAN_WORDS = RATE_WORDS | {"mean"}
DURATION_WORDS = _set("time duration seconds secs wait stay elapsed")
PLAIN_WORDS = _set("plain simple unweighted equal equally would")
MARGIN_WORDS = _set("margin profit surplus")
"""A percentage with one of these is a share of the income, whichever figure is the larger."""
MONEY_WORDS = _set("revenue cost price amount spend income profit fare salary fee")
CURRENCY_WORDS = _set("dollar euro pound buck franc rupee peso crown real")

EARLIER = _either(
    r"before old earlier previous\w* original\w* initial\w* first was used_to instead from"
)
TIME_BEFORE = _either("earlier before ago previous prior last_(?:year|quarter|month|week)")
STAGES = (
    ("before", "after"), ("old", "new"), ("prior", "current"), ("previous", "current"),
    ("current", "proposed"), ("first", "last"), ("start", "end"), ("opening", "closing"),
    ("initial", "final"), ("q1", "q2"), ("q2", "q3"), ("q3", "q4"), ("h1", "h2"),
)  # fmt: skip
"""Pairs of headings, the earlier one first."""

DECIMAL_COMMA_LANGUAGE = _either(
    "und ist sind beträgt der das est sont les une los las del es het een zijn sono são"
)
"""Common words of the languages that write 1,5 for one and a half."""

# Totals, in several languages
IN_TOTAL = _either(
    "total overall combined altogether in_all insgesamt totale totaal totalt razem celkem итого "
    "всего"
)
TOTAL = IN_TOTAL + "|" + _either(rf"all gesamt\w+ {TOTAL_WORDS} {TOTAL_STEMS}")
"""A row's label may have any of these, and running text those of `IN_TOTAL`."""
INCLUDED = _either("of_which thereof incl(?:uding|udes)? davon dont waarvan di_cui")
"""A line that begins with one of these is already counted in another line."""
PARTIAL = _either(
    r"top largest biggest highest lowest smallest first last main major leading most best worst "
    r"sample examples? selected some including only unique distinct not_shown"
)
"""A list under one of these need not add up to the total beneath it."""
THESE = _either("these those they them their together combined")
SHARE = _either(r"share proportion of_(?:the_)?(?:total|all) mix anteil")

# Which arithmetic a sentence speaks of
CUES = {
    "sum": _either(r"total\w* sum together combined both altogether overall all plus worth"),
    "difference": _either(
        rf"differen\w+ gap more less fewer ahead behind left remain\w* rest other leav\w+ net "
        rf"short over under above below range spread change variance margin points? refund "
        rf"{FELL} {ROSE} \w+er(?=_than) older younger longer shorter faster slower cheaper bigger "
        r"larger smaller trail\w* apart else outside exclud\w+ sav(?:es?|ing)"
    ),
    "product": _either(r"total\w* costs? worth annual\w* year\w*"),
    "ratio": _either("times x ratio per each average mean share"),
    "mean": _either("average mean (?:an?|per)_(?:day|week|month|year)"),
    "margin": _either("margins?"),
}
REST = _either(r"others? remain\w* rest left leav\w+ without only")

# Claims that new data can make false
RANKS = _either(
    r"most least top bottom best worst "
    r"(?:high|low|larg|small|bigg|strong|weak|busi|cheap|great)est "
    r"first second third last lead\w* led trail\w* followed rank\w* peak\w* domina\w+ ahead behind "
    r"overt\w+ outs[oe]l\w+ outperform\w* beat\w*"
)
WINS = _either(r"won wins? winners? tops topped record champion number_one no\._1 mainly chief")
HIGHEST = _either(
    r"(?:high|larg|bigg|great|long|busi|dear)est maximum peak most(?!_of) the_top(?!.line|_of)"
)
LOWEST = _either("(?:low|small|few|short|cheap)est minimum least")
BEST_OR_WORST = _either("best worst (?:fast|slow|strong|weak)est the_lead leading leads")
"""These don't say whether the figure is large or small."""
RANGES = _either("rang(?:e[sd]?|ing)_(?:from|between)")
AMENDS = _either(r"updat\w+ amend\w+ revis\w+ correct(?:ed|ion) supersed\w+ raised lowered changed")
VOIDS = _either(
    r"void\w* cancel\w+ waive[sd]? withdrawn retracted rescinded revoked terminated expired "
    r"obsolete outdated deprecated replace[sd] restated ignore disregard no_longer not_valid "
    r"invalid do_not_use incorrect errat(?:um|a) overrid\w+ addend(?:um|a) discontinued "
    r"archived? variation"
)
"""These and `AMENDS` say that something written elsewhere may not apply."""
LATEST = _either("latest newest most_recent now current(?:ly)? (?:closing|final)_balance")
COMPARISONS = _either(r"than exceed\w* above below equal same tied")
PROPORTIONS = _either(
    r"half halved twice doubled? tripled? (?:a|one|two|three)[_-](?:third|quarter|fifth)s? "
    r"majority slight\w* sharp\w* flat unchanged steady significant\w* strong weak"
)
QUANTIFIERS = _either("all both every only none no neither")
NO_CLAIM = _either(
    r"profits? surplus loss(?:es)? contracts? (?:ma[dk]es?|add\w*|sum\w*|set)_up up_to "
    r"(?:br[eo]a?k\w*)_down at_(?:least|most) (?:see|shown|table|chart|listed)_(?:above|below) "
    r"(?:last|first)(?=_(?:day|week|month|quarter|year))"
)
"""Phrases that use a word of these lists, or a word for rising or falling, in another sense."""

# Periods
PERIODS = {
    **dict.fromkeys(("year", "yearly", "annual", "annually", "annualised", "annualized"), (12, 52)),
    **dict.fromkeys(("month", "monthly"), (12,)),
    **dict.fromkeys(("week", "weekly"), (7, 52)),
}
CALENDAR = {
    7: "day", 12: "month", 24: "hour", 52: "week", 60: "minute|second", 365: "day", 3600: "second",
}  # fmt: skip
