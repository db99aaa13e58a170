"""What GeoNames' feature classes and codes mean: https://www.geonames.org/export/codes.html

In both tables, a key of one letter is a class, which counts where the code is not listed.
"""

_LEVELS = {
    "CONT": "continent",
    **dict.fromkeys(("RGN", "RGNE", "RGNH", "ZN", "PCLH", "ADM1H"), "region"),
    **dict.fromkeys(("TERR", "PCL", "PCLD", "PCLF", "PCLI", "PCLIX", "PCLS"), "country"),
    "ADM1": "state",
    "ADM2": "county",
    "P": "city",
    "A": "district",
    "PPLX": "neighborhood",
    **dict.fromkeys(("RD", "ST", "RDA", "CSWY"), "street"),
}
_KINDS = {
    "AIRF": "airfield",
    "AIRP": "airport",
    "BAY": "bay",
    "BCH": "beach",
    "BDG": "bridge",
    "BUSTP": "bus stop",
    "CH": "church",
    "CMP": "camp",
    "CMPRF": "refugee camp",
    "CMTY": "cemetery",
    "CNL": "canal",
    "CTRM": "clinic",
    "DAM": "dam",
    "FRM": "farm",
    "FRST": "forest",
    "HBR": "harbour",
    "HLL": "hill",
    "HSP": "hospital",
    "HSPC": "clinic",
    "HTL": "hotel",
    "ISL": "island",
    "LK": "lake",
    "MALL": "mall",
    "MKT": "market",
    "MSQE": "mosque",
    "MT": "mountain",
    "MUS": "museum",
    "PASS": "pass",
    "PK": "peak",
    "PO": "post office",
    "PP": "police post",
    "PRK": "park",
    "PRT": "port",
    "RSTN": "railway station",
    "RSV": "reservoir",
    "SCH": "school",
    "SPNG": "spring",
    "STDM": "stadium",
    "STM": "river",
    "TMPL": "temple",
    "UNIV": "university",
    "VAL": "valley",
    "VLC": "volcano",
    "WAD": "wadi",
    "H": "water",
    "L": "area",
    "R": "road or railway",
    "S": "building or site",
    "T": "landform",
    "U": "undersea feature",
    "V": "vegetation",
}


def feature_level(feature_class: str, code: str) -> str:
    return _LEVELS.get(code) or _LEVELS.get(feature_class, "poi")


def feature_kind(feature_class: str, code: str) -> str | None:
    """What kind of point of interest it is, in English."""
    return _KINDS.get(code) or _KINDS.get(feature_class)
