"""Where eBL is, and what it asks of its guests."""

API = "https://www.ebl.lmu.de/api"
SIGN_DUMP = (
    "https://raw.githubusercontent.com/ElectronicBabylonianLiterature/ebl-api/"
    "a106548acb0efea4b6fc2ef1fc945ae65915fcb3/ebl/tests/atf_importer/test_data/signs.json"
)
"""The API gives signs one by one; this file in eBL's repository has nearly all of them."""
PAUSE_SECONDS = 10.0
"""The Crawl-delay of eBL's robots.txt."""
PHOTOS_AT_ONCE = 200
CROPPED_SIGNS = 300
"""How many of the commonest signs get their crops fetched."""

TERMS = """\
This data is the work of the editors of the electronic Babylonian Library.
  Fragment editions are preliminary, and licensed CC BY-NC-SA 4.0.
  Chapters are the copyright of the Bavarian Academy of Sciences and
  Humanities: use them non-commercially, and keep that notice.
  Reproducing a photograph needs the consent of its museum and of its project.
  Cite a fragment as: K.123, eBL edition,
  https://www.ebl.lmu.de/library/K.123, accessed {date}."""
