"""Where eBL is, its terms, and the abbreviations from which it builds chapter ids and sigla."""

API = "https://www.ebl.lmu.de/api"
SIGN_DUMP = (
    "https://raw.githubusercontent.com/ElectronicBabylonianLiterature/ebl-api/"
    "a106548acb0efea4b6fc2ef1fc945ae65915fcb3/ebl/tests/atf_importer/test_data/signs.json"
)
"""The API gives signs one by one; this file in eBL's repository has nearly all of them."""
PAUSE_SECONDS = 10.0
"""The Crawl-delay of eBL's robots.txt."""
PHOTOS_AT_ONCE = 200

TERMS = """\
This data is the work of the editors of the electronic Babylonian Library.
  Fragment editions are preliminary, and licensed CC BY-NC-SA 4.0.
  Chapters are the copyright of the Bavarian Academy of Sciences and
  Humanities: use them non-commercially, and keep that notice.
  Reproducing a photograph needs the consent of its museum and of its project.
  Cite a fragment as: K.123, eBL edition,
  https://www.ebl.lmu.de/library/K.123, accessed {date}."""

STAGES = {
    "Standard Babylonian": "SB",
    "Uruk IV": "Uruk4",
    "Uruk III-Jemdet Nasr": "JN",
    "ED I-II": "ED1_2",
    "Presargonic": "PSarg",
    "Sargonic": "Sarg",
    "Lagash II": "Lag2",
    "Ur III": "Ur3",
    "Old Assyrian": "OA",
    "Old Babylonian": "OB",
    "Middle Assyrian": "MA",
    "Middle Babylonian": "MB",
    "Hittite": "Hit",
    "Neo-Assyrian": "NA",
    "Neo-Babylonian": "NB",
    "Late Babylonian": "LB",
    "Persian": "Per",
    "Hellenistic": "Hel",
    "Parthian": "Par",
    "Proto-Elamite": "PElam",
    "Old Elamite": "OElam",
    "Middle Elamite": "MElam",
    "Neo-Elamite": "NElam",
    "Luwian": "Luw",
    "Aramaic": "Aram",
    "Uncertain": "Unc",
    "None": "",
}
TYPES = {
    "Library": "",
    "None": "",
    "School": "Sch",
    "Varia": "Var",
    "Amulet": "Amu",
    "Commentary": "Com",
    "Quotation": "Quo",
    "Excerpt": "Ex",
    "Parallel": "Par",
    "Multi-column tablet": "MultCol",
    "Collective tablet": "Coll",
    "Student-teacher tablet": "StuTea",
    "School lentils": "SchLen",
    "Prisms": "Prism",
    "Uncertain": "Unc",
}
PROVENANCES = {
    "Standard Text": "Std",
    "Assyria": "Assa",
    "Aššur": "Ašš",
    "Ḫuzirina": "Huz",
    "Kalḫu": "Kal",
    "Nineveh": "Nin",
    "Babylonia": "Baba",
    "Babylon": "Bab",
    "Borsippa": "Bor",
    "Nippur": "Nip",
    "Sippar": "Sip",
    "Uruk": "Urk",
    "Unclear": "Unc",
}
"""The commonest, for a file that is read without the server's own list."""
