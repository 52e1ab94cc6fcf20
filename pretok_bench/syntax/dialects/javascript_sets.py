"""The sets of characters that JavaScript names."""

from pretok_bench.unicode import names, properties, sets
from pretok_bench.unicode.charset import CharSet

_KEYS = ("General_Category", "gc", "Script", "sc", "Script_Extensions", "scx")
_CATEGORY_ALIASES = {"cntrl": "Cc", "digit": "Nd", "punct": "P", "Combining_Mark": "M"}
BINARY_PROPERTIES = """
    ASCII ASCII_Hex_Digit AHex Alphabetic Alpha Any Assigned Bidi_Control Bidi_C Bidi_Mirrored Bidi_M
    Case_Ignorable CI Cased Changes_When_Casefolded CWCF Changes_When_Casemapped CWCM Changes_When_Lowercased
    CWL Changes_When_NFKC_Casefolded CWKCF Changes_When_Titlecased CWT Changes_When_Uppercased CWU Dash
    Default_Ignorable_Code_Point DI Deprecated Dep Diacritic Dia Emoji Emoji_Component EComp Emoji_Modifier
    EMod Emoji_Modifier_Base EBase Emoji_Presentation EPres Extended_Pictographic ExtPict Extender Ext
    Grapheme_Base Gr_Base Grapheme_Extend Gr_Ext Hex_Digit Hex IDS_Binary_Operator IDSB IDS_Trinary_Operator
    IDST ID_Continue IDC ID_Start IDS Ideographic Ideo Join_Control Join_C Logical_Order_Exception LOE
    Lowercase Lower Math Noncharacter_Code_Point NChar Pattern_Syntax Pat_Syn Pattern_White_Space Pat_WS
    Quotation_Mark QMark Radical Regional_Indicator RI Sentence_Terminal STerm Soft_Dotted SD
    Terminal_Punctuation Term Unified_Ideograph UIdeo Uppercase Upper Variation_Selector VS White_Space WSpace
    space XID_Continue XIDC XID_Start XIDS
"""


def named(key: str, name: str) -> CharSet | None:
    r"""`\p{key=name}`, in which only the standard's own spelling is valid."""
    if not key and name in BINARY_PROPERTIES.split():
        return sets.named("White_Space" if name == "space" else name)
    plain = _CATEGORY_ALIASES.get(name, name)
    found = properties.look_up(key, plain, (properties.Kind.CATEGORY,)) if key in ("", *_KEYS) else None
    is_valid = found and plain == names.standard(plain) and found.name not in ("unknown", "zzzz")
    return found.members if found and is_valid else None


def class_escape(letter: str) -> CharSet:
    if letter == "s":
        return sets.union("White_Space") ^ CharSet.of("\x85\ufeff")
    return sets.union("Nd" if letter == "d" else "word") & sets.ASCII
