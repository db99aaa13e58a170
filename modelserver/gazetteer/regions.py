"""Well-known regions that no package lists: the names of each, and the countries or states that it is made of."""

REGIONS = {
    "Middle East|الشرق الأوسط|Mideast": "AE BH CY EG IL IQ IR JO KW LB OM PS QA SA SY TR YE",
    "Gulf States|دول الخليج|الخليج|الخليج العربي|Gulf": "AE BH KW OM QA SA",
    "Arabian Peninsula|شبه الجزيرة العربية|الجزيرة العربية": "AE BH KW OM QA SA YE",
    "Levant|بلاد الشام": "IL JO LB PS SY",
    "Maghreb|المغرب العربي": "DZ EH LY MA MR TN",
    "Horn of Africa|القرن الأفريقي": "DJ ER ET SO",
    "Sahel|الساحل الأفريقي": "BF ML MR NE SD SN TD",
    "Balkans|البلقان": "AL BA BG GR HR ME MK RO RS SI XK",
    "Scandinavia|إسكندنافيا": "DK NO SE",
    "Baltic States|دول البلطيق|Baltics": "EE LT LV",
    "Caucasus|القوقاز": "AM AZ GE",
    "Kashmir|كشمير": "IN-JK IN-LA PK-JK PK-GB",
    "Sinai|سيناء|Sinai Peninsula": "EG-JS EG-SIN",
    "Upper Egypt|الصعيد|صعيد مصر": "EG-BNS EG-MN EG-AST EG-SHG EG-KN EG-LX EG-ASN",
    "Darfur|دارفور": "SD-DN SD-DS SD-DW SD-DE SD-DC",
    "Greater Antilles": "CU DO HT JM KY PR",
    "Lesser Antilles": "AG AI BB BL DM GD GP KN LC MF MQ MS SX TT VC VG VI",
    "Leeward Islands": "AG AI BL GP KN MF MS SX VG VI",
    "Virgin Islands|جزر العذراء": "VG VI",
    "Hispaniola": "DO HT",
    "Midwest|الغرب الأوسط|Midwestern United States": "US-IL US-IN US-IA US-KS US-MI US-MN US-MO US-NE US-ND US-OH"
    " US-SD US-WI",
    "New England": "US-CT US-ME US-MA US-NH US-RI US-VT",
    "Carolinas": "US-NC US-SC",
    "Gulf Coast": "US-TX US-LA US-MS US-AL US-FL",
    "Pacific Northwest": "US-OR US-WA US-ID CA-BC",
}
# What people call these, beside the names that the packages know. Keyed by ISO 3166 or UN M49 code.
NICKNAMES = {
    "US": "USA|US|America|أمريكا|أميركا|الولايات المتحدة الأمريكية", "GB": "UK|بريطانيا", "AE": "UAE|الإمارات",
    "SA": "KSA|السعودية|المملكة", "CD": "DRC|DR Congo", "PS": "فلسطين", "SY": "سورية", "NL": "Holland",
    "VI": "USVI", "VG": "BVI", "PG": "PNG", "NZ": "NZ", "PR": "PR", "011": "West Africa", "014": "East Africa",
    "015": "North Africa", "017": "Central Africa", "029": "West Indies", "030": "East Asia", "034": "South Asia",
    "145": "West Asia", "US-CA": "Calif|Cali", "US-FL": "Fla", "US-PA": "Penn", "US-MA": "Mass", "US-NE": "Neb",
    "US-DC": "Washington DC", "PK-JK": "AJK|Azad Kashmir", "PK-KP": "KPK", "MX-CMX": "CDMX",
    "MX-MEX": "Edomex",
}  # fmt: skip
