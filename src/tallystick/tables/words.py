"""Words that hint at what a row or a column is, in the languages that we know.

A word alone never decides. It adds to what the figures show.
"""

import re

from tallystick.core.total_words import TOTAL_STEMS, TOTAL_WORDS


def _any_of(words: str, unspaced: str = "") -> re.Pattern[str]:
    """A pattern for whole `words`. `unspaced` match inside words too, for compounds and Chinese."""
    whole = rf"(?<![^\W\d_])(?:{'|'.join(words.split())})(?![^\W\d_])"
    return re.compile("|".join([whole, *unspaced.split()]), re.IGNORECASE)


TOTAL = _any_of(TOTAL_WORDS, TOTAL_STEMS)
_BALANCE_STEMS = "saldo kontostand остаток 余额 残高"
TOTAL_IN_SQL = "(?i)" + "|".join(
    f"{TOTAL_WORDS} {TOTAL_STEMS} {_BALANCE_STEMS} ing.balance forward solde".split()
)
"""Matches balances too, and matches inside words, as DuckDB's regexes have no lookaround."""

AVERAGE = _any_of(
    "average avg mean moyenne promedio media média gemiddelde средн[ееий]+",
    "durchschnitt mittelwert 平均 평균",
)
SUMMING = _any_of(
    r"[QHT][1-4] quarter quartal trimestre half year annual ytd fy jahr année all "
    "net gross netto brutto neto bruto ht ttc"
)
"""The label of a row that sums others, though it doesn't say so."""
AMOUNT_DUE = re.compile(r"(?i)\b(amount|balance|payment) (due|payable|to pay)\b")
BALANCE = _any_of(
    "(opening|closing|beginning|starting|ending|previous|new).balance (brought|carried).forward "
    "balance.[bc]/f saldo solde",
    "kontostand anfangssaldo endsaldo übertrag",
)
WHICH_BALANCE = _any_of(
    "opening closing beginning starting ending previous prior new initial final current available "
    "ledger daily statement account brought carried forward b c f bf cf fwd as of on at the start "
    "end day month period alter neuer per am zum vom ancien nouveau précédent créditeur débiteur "
    "in disponible disponibile disponível "
    "au du en anterior inicial atual actual do dia al del iniziale finale precedente contabile "
    "początkowe końcowe otwarcia ingående utgående входящий исходящий на начало конец"
)
"""The words that may appear beside `BALANCE_WORD` in the label of a balance."""
BALANCE_WORD = re.compile(
    r"(?i)balance|solde|kontostand|übertrag|остаток|\w{0,2}(?:余额|残高)"
    r"|(?:anfangs|end|eröffnungs|schluss|tages|begin|eind|start)?saldo"
)
NOT_ALWAYS_A_BALANCE = re.compile("(new |final |account |statement )?balance|übertrag|余额|残高")
"""These words may also name a brand, the payment that follows a deposit, or a payment method."""
BALANCE_HEADER = _any_of("balance bal solde", _BALANCE_STEMS)
PAYMENT = _any_of(
    r"((bank|card|cash|wire).)?(payment|payout|remittance|settlement|deposit|transfer)"
    r"(.received)?(\W+thank.you)? zahlung zahlungseingang überweisung paiement règlement virement "
    "pago pagamento bonifico betaling"
)
"""The whole label of a row that settles the rows above it. `Net payment` is their total."""
_ROWS = "((record|row|line|item|transaction)s?|entries)"
ROW_COUNT = re.compile(
    rf"(?i)(total |(total )?(number|no\.?|count) of ){_ROWS}:?|{_ROWS}(:| count:?)"
    r"|(total )?count:?|anzahl( \w+)?:?"
)
"""The whole label of a footer that counts the rows. A bare `Line` or `Records` may be data."""
POSSIBLE_POINTS = re.compile(r"(?i)\b(possible|out of|max(imum)?)\b")
"""In a list of marks, the label of the row with the most that can be scored."""
TRAILER = re.compile(r"(?i)t|trl|tlr|trlr|trailer|ftr|footer|eof|end")
"""The whole label of an export's last record. It may also be a ticker, or a thing for sale."""
DONE = re.compile(r"(?i)done|completed?|finished|erledigt|fertig|fait|terminé|hecho|[✓✔✅]")
"""The whole cell that marks a task as finished."""
TAX_LINE = re.compile(
    r"(?i)(vat|gst|hst|(sales )?tax|mwst|ust|tva|iva|btw)\.?( ?[(@]? ?[\d.,]+ ?%\)?)?:?"
)
"""The whole label of an invoice's tax, such as `VAT 20%`."""
CODE_HEADER = _any_of(
    "id code zip zipcode postcode plz sku phone tel mobile fax isbn ean iban ref reference "
    "version account.n(o|umber)"
)
LONG_ID_HEADER = _any_of("upc gtin imei tracking serial account card", "barcode nummer")
IP_HEADER = _any_of("ip ipv4 ipaddr(ess)? netmask subnet gateway", "(?-i:[a-z]I[Pp]$)")
_PRICE_WORDS, _PRICE_STEMS = "price rate unit per each", "preis prix precio prezzo"
PRICE_HEADER = _any_of(_PRICE_WORDS, _PRICE_STEMS)
_LOOKED_UP = _any_of(
    f"{_PRICE_WORDS} rates", f"{_PRICE_STEMS} price unitcost (?-i:[a-z]Rate|[Uu]nit[A-Z])"
)
LOOKED_UP_HEADER = re.compile(rf"(?i)\A(?!.*(?:total|gesamt)).*?(?:{_LOOKED_UP.pattern})")
"""A price or a rate, which a join is meant to repeat for every sale. `TotalPrice` is neither."""
COUNT_HEADER = _any_of("of count qty quantity units")
PER_HEAD_HEADER = _any_of("per", "percap")
_AMOUNT_WORDS = (
    "amount amt cost costs revenue sales fee fees balance debit credit paid payment spend spent "
    "salary income expense expenses profit montant importe importo bedrag"
)
_AMOUNT_STEMS = "betrag umsatz 金額 金额"
AMOUNT_HEADER = _any_of(_AMOUNT_WORDS, _AMOUNT_STEMS)
"""A sum of money. `MONEY_HEADER` also finds prices, and words that may head a measurement."""
MONEY_HEADER = _any_of(
    f"{_AMOUNT_WORDS} price total value net gross tax valor prix precio", f"{_AMOUNT_STEMS} preis"
)
PAID_HEADER = re.compile(
    r"(?i)(transaction |net |gross )?(amount|amt)|net|netto|brutto|betrag|umsatz|montant|importe|"
    r"importo|bedrag|valor|\w{0,2}金[额額]"
)
"""What a statement calls the amount of a payment."""
AMOUNT_KEY = re.compile(
    r"(?:(?<![^\W_])|(?<=[a-z])(?=[A-Z]))(?i:amount|price|(?:sub)?total|tax|fee|cost|balance)$"
    "|^value$"
)
"""A key of JSON that ends with a word for money, as `unitPrice` does and `cost_center` doesn't."""
ID_HEADER = _any_of(
    rf"id ref reference (no|nr|number|invoice|order)(?![\s_-]({MONEY_HEADER.pattern}|"
    f"{COUNT_HEADER.pattern}))",
    "(?-i:[a-z]I[Dd]$)",
)
"""`Order no` names an order, while `Order total` and `No of guests` measure it."""
RATE_HEADER = _any_of("rate rates fx kurs taux factor tasa")
CURRENCY_HEADER = _any_of(
    "currency currency.code ccy curr devise moneda moeda valuta valuutta waluta měna валюта",
    "währung waehrung (?-i:[a-z]Currency) 通貨 币种 币别",
)
_SIDES = (
    "dr/cr d/c db/cr dbit/crdt debit/credit débit/crédit débito/crédito cargo/abono s/h "
    "soll/haben af/bij dare/avere out/in withdrawal/deposit expense/income 支出/收入 "
    "借/贷 saída/entrada (-)/(+)"
)
SIDES = [frozenset(pair.split("/")) for pair in _SIDES.split()]
"""Pairs of words with which a column marks money as going out or coming in."""
NEITHER_SIDE = {"", "/", "不计收支"}
"""How Chinese payment services mark a transfer between one's own accounts."""
CARD_HEADER = _any_of("card method tender payment mode via")
STATUS_HEADER = _any_of("state statut estado stato", "status")
_CANCELLED = (
    "cancelled canceled void voided declined rejected failed reverted denied storniert "
    "abgelehnt fehlgeschlagen annulé annulée cancelado "
    "cancelada anulado anulada annullato geannuleerd"
)
CANCELLED = _CANCELLED.split()
OUTLINE_HEADER = _any_of("section clause chapter paragraph wbs version")
"""Headers of outline numbers, under which 1.10 is not 1.1, and 1.2.10 is not a date."""
POSITION_HEADER = _any_of(r"((pos|position|item|task|step|line)[-.\s]*)?(no|nr|number|#)?\.?")
"""Headers that may be above outline numbers, but also above a mean position or a score."""
BIRTH_HEADER = _any_of(
    r"born d\.?o\.?b geboren geb.{0,2}dat(um)? née?.le naissance nacimiento nascita nascimento "
    "^(birth|birthday|geburtstag|geb)$",
    "date.?of.?birth birth.?date geburtsdatum geboortedatum",
)
"""The header of a date of birth. `65th birthday` doesn't match."""
MONTH_HEADER = _any_of("month monat mois mes mese maand period periode période periodo zeitraum")
