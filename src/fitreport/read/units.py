"""Whether the words in a header's brackets are a unit, and not a place, a group or a remark."""

import re

CURRENCY_CODES = (
    "USD|EUR|GBP|CHF|JPY|CNY|RMB|CAD|AUD|NZD|SEK|NOK|DKK|PLN|CZK|HUF|RON|INR|BRL|MXN|ZAR|SGD|HKD"
    "|KRW|TRY|RUB|AED|ARS|CLP|UAH|ILS|EGP|TWD|THB|VND|IDR|MYR|KES|NGN|PKR"
)
# Case matters, or US would be microseconds. Left unrecognised, a unit only stays in the name.
_MEASURE = (
    r"[kcdhmnµμu]?(?:m|g|l|L|s|mol|Pa|bar|J|N|V|W|Wh|Hz)|[MGT](?:W|Wh|Hz|Pa|J|t)|[KMT]B|[KMGT]iB"
    r"|m[AM]|mAh|[µμun]M|k?t|ha|h|d|K|C|F|dBA?|k?cal|mmHg|kph|mp[hg]|pp[mbt]|[rb]pm|psi|hp|oz|cc"
    r"|ft|in|mi|lb|gal|bbl|sq\.? ?(?:ft|m|km|mi)|deg ?[CF]?|IU|[KMG]bps"
    rf"|{CURRENCY_CODES}"
    r"|(?i:(?:sec(?:ond)?|min(?:ute)?|hour|hr|day|week|month|year|yr|unit|dollar|euro|pound|point"
    r"|degree|(?:kilo|centi|milli)?(?:met(?:er|re)|gram|lit(?:er|re))|mile|ton(?:ne)?|acre|lb|kg|km"
    r"|count|item|piece|person)s?|percent|pct|people|feet|inches|celsius|fahrenheit|kelvin|kwh)"
)
_SCALE = r"(?i:in |[kmt]|mn|mio\.?|bn|(?:thousand|[mb]illion)s?|'?1?[,. ]?000s?)"
_UNIT = (
    rf".*[%$€£¥₹°‰℃℉].*|(?:{_SCALE} ?){{0,2}}(?:{_MEASURE})(?:\^?-?[123]|[²³])?"
    rf"(?: ?{_SCALE})?"
    rf"|(?:{_MEASURE}|[a-z]+s|1)[23²³]?(?: ?/ ?| per ).+"
    r"|(?i:(?:thousand|[mb]illion)s?|mn|bn|'?000s?)"
    # A plain plural names what is counted.
    r"|[a-z]+[^\W\dsuia]s(?<!males)(?<!girls)(?<!boys)(?<!adults)"
)


def is_unit(text: str) -> bool:
    return re.fullmatch(_UNIT, text) is not None
