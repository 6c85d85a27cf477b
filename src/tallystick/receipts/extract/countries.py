"""Statistics often label a country by its ISO 3166 code, where an answer gives its name."""

import re

from tallystick.core.lazy_pattern import lazy_pattern

# The smallest countries are left out, as are codes with other meanings, such as ARE, PER and MAR.
_TABLE = """
AFG Afghanistan, AGO Angola, ALB Albania, ARG Argentina, AUS Australia, AUT Austria, AZE Azerbaijan,
BEL Belgium, BGD Bangladesh, BGR Bulgaria, BHR Bahrain, BIH Bosnia, BLR Belarus, BOL Bolivia,
BRA Brazil, BWA Botswana, CAN Canada, CHE Switzerland, CHL Chile, CHN China, CMR Cameroon,
COL Colombia, CRI Costa Rica, CYP Cyprus, CZE Czech, DEU Germany, DNK Denmark, DZA Algeria,
ECU Ecuador, EGY Egypt, ESP Spain, EST Estonia, ETH Ethiopia, FIN Finland, FRA France,
GBR United Kingdom, GEO Georgia, GHA Ghana, GRC Greece, GTM Guatemala, HKG Hong Kong, HND Honduras,
HRV Croatia, HTI Haiti, HUN Hungary, IDN Indonesia, IND India, IRL Ireland, IRN Iran, IRQ Iraq,
ISL Iceland, ISR Israel, ITA Italy, JOR Jordan, JPN Japan, KAZ Kazakhstan, KEN Kenya, KHM Cambodia,
KOR Korea, KWT Kuwait, LBN Lebanon, LBY Libya, LKA Sri Lanka, LTU Lithuania, LUX Luxembourg,
LVA Latvia, MDA Moldova, MDG Madagascar, MEX Mexico, MKD Macedonia, MLI Mali, MLT Malta,
MMR Myanmar, MNE Montenegro, MNG Mongolia, MOZ Mozambique, MWI Malawi, MYS Malaysia, NAM Namibia,
NER Niger, NGA Nigeria, NLD Netherlands, NOR Norway, NPL Nepal, NZL New Zealand, OMN Oman,
PAK Pakistan, PHL Philippines, POL Poland, PRT Portugal, PRY Paraguay, QAT Qatar, ROU Romania,
RUS Russia, RWA Rwanda, SAU Saudi Arabia, SDN Sudan, SEN Senegal, SGP Singapore, SLV El Salvador,
SOM Somalia, SRB Serbia, SVK Slovakia, SVN Slovenia, SWE Sweden, SYR Syria, THA Thailand,
TUN Tunisia, TUR Turkey, TWN Taiwan, TZA Tanzania, UGA Uganda, UKR Ukraine, URY Uruguay,
USA United States, UZB Uzbekistan, VEN Venezuela, VNM Vietnam, YEM Yemen, ZAF South Africa,
ZMB Zambia, ZWE Zimbabwe
"""
_NAMES = dict(re.findall(r"([A-Z]{3}) ([^,\n]+)", _TABLE))
_NAMES |= {"UK": _NAMES["GBR"], "US": _NAMES["USA"], "U.S.": _NAMES["USA"]}
_CODE = lazy_pattern(r"\b(?:[A-Z]{3}\b|UK\b|(?:US\b|U\.S\.)(?!\$| dollar))")


def with_country_names(text: str) -> str:
    return _CODE.sub(lambda code: _NAMES.get(code[0], code[0]), text)
