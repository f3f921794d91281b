"""The evidence score's tuned numbers, stage by stage. `make fit` refits those of `FITTED` on plants.

A stage reads only its own numbers and the results of the stages before it in `Parameters`. Derived data is
named by the `fingerprint` of the stages that it depends on, so a change here outdates it. The compiled loops
are handed their numbers, since numba would keep a changed constant's old value.
"""

import hashlib
from typing import NamedTuple


class Background(NamedTuple):
    """How likely a sign is in any text at all."""

    pseudocounts: tuple[float, ...] = (200.0, 6.0, 6.0, 6.0)
    """For each length of run: how many observations the estimate from shorter runs is worth."""
    echo_pseudocounts: tuple[float, ...] = (30.0, 12.0, 8.0, 2.0)
    """The same against the text's own earlier words, for each different way that it has gone on. So a text
    that keeps repeating itself ends up saying nothing new."""
    stock_discount: float = 0.9
    """The part of its surprise that a sign loses in a stock phrase."""
    stock_uses: float = 7.0
    stock_corpus: float = 2_500_000.0
    """A phrase is half stock if it is used that often, in a corpus of this many signs."""
    copied_runs: float = 10.0
    copied_share: float = 0.5
    copied_spread: float = 3.0
    """A text has copies if so many of its runs of four signs, and such a part of them, are equally common in
    the corpus, to within this factor."""
    reliable_corpus: float = 20_000.0
    """With this many signs, the background says as much about a sign's frequency as a chapter itself does."""


class Colophons(NamedTuple):
    """The points by which lines count as a colophon."""

    scribal: float = 16.0
    """For a phrase that only a colophon has."""
    wording: float = 1.5
    """For each run of three signs, and of four, from a standard colophon."""
    other_words: float = 0.6
    most_against: float = 4.0
    """What three signs that no colophon has take off, and the most that they take off a line."""
    begins: float = 6.0
    ends: float = 5.0
    ends_at_turn: float = 1.0
    """What it costs for a colophon to begin, and for a text to go on: in the same column, or in another."""
    signature: int = 8
    """After a scribal phrase, a colophon runs to the end of a column that has at most these lines left."""
    certain: float = 60.0
    prayer: int = 14
    """After so many points in a row it does so over more lines, since a library's may end in a prayer."""


class Indexing(NamedTuple):
    """Which runs of signs a fragment is looked up by, and what they count."""

    least_run_weight: float = 0.04
    """A run of a photo's candidates is indexed if it is this likely, which bounds the runs at a position."""
    long_fragment: float = 200.0
    long_relief: float = 0.25
    """A fragment's votes are divided by its number of terms. Past so many, this power of them is spared."""


class Profile(NamedTuple):
    """What a further copy of a chapter is expected to show."""

    neighbours: tuple[float, ...] = (0.7, 0.4)
    least_support: float = 32.0
    """What the agreement of the lines one and two away counts, and what two lines need to be one verse."""
    usually_varies: float = 0.18
    usual_weight: float = 30.0
    """How often a copy has another sign, and how many observations that is worth for any one sign."""
    habit_uses: float = 3.0
    habit_share: float = 0.004
    """The least that it takes for one sign to count as a habitual variant of another."""
    novelty: float = 1.5
    """The manuscripts' worth of belief that a column has a spelling that none of them shows."""
    starts_a_variant: float = 0.7
    least_vary: float = 0.02
    most_vary: float = 0.7
    """Not every differing sign starts a spelling: some continue one."""
    miscounted: float = 0.2
    """An editor can only guess how many signs a break held."""
    stray_line: float = 0.04
    lost_part: float = 0.9
    """A copy's line shows nothing of its row: by chance, or because the row is short of what the copy has."""
    same_verse: float = 0.02
    verses_on: tuple[float, ...] = (0.89, 0.05, 0.03)
    """Where a copy's next line is: on the same verse, or so many on."""
    borrowed: float = 1500.0
    from_kin: float = 0.6
    """How many of a chapter's own signs the other chapters are worth, and the part of that from its kin."""
    short_chapter: float = 1000.0
    """Signs. Shorter chapters weigh alike among the kin and in the pool."""
    same_text: float = 0.2
    """A chapter is another's text if the other has this part of its runs of four signs."""


class Prefilter(NamedTuple):
    """How many fragments a sweep aligns, and by which weights it chooses them."""

    fewest: int = 250
    per_sign: int = 4
    usual: int = 1000
    most: int = 4000
    """A short chapter gets `fewest` and so many a sign; a longer one `usual` and one a sign."""
    growth: float = 0.8
    """The power of the corpus's size by which that number grows."""
    chapter_pseudocount: float = 500.0
    corpus_pseudocount: float = 100_000.0
    """Signs that are added to each side, in comparing how common a term is."""
    excerpts: float = 0.1
    long_tablet: int = 55
    rare: float = 20.0
    """This part more are chosen among the tablets of so many signs, by what terms weigh beyond `rare`."""


class Seeding(NamedTuple):
    """The rough pass that proposes where a passage might start. All but the lengths are in bits."""

    run_cost: float = 2.0
    line_cost: float = 2.5
    """About what the full model charges for a new run of signs, and for a further line."""
    least_bits: float = 3.0
    slack: float = 3.0
    """By how much a seed may seem to fall short of the cost of entering, and still be tried."""
    most_inherited: float = 30.0
    """Else the verses that merely lead to a long passage would crowd out those of a passage above it."""
    sign_cost: float = 0.7
    short_line: float = 4.0
    long_line: float = 13.0
    """A long line has bigrams in common with many verses by chance, so each of its signs costs something."""


class Passing(NamedTuple):
    """The chances of entering and leaving a chapter, in bits.

    A copy seldom does either, except where the manuscripts break off or the tablet turns to another side or
    column. They are milder than plants would have them, which never turn over, and so are not fitted.
    """

    opens_inside: float = -0.07
    opens_outside: float = -4.5
    enters: float = -11.0
    enters_at_edge: float = -8.0
    enters_at_turn: float = -2.5
    leaves: float = -7.0
    leaves_at_edge: float = -1.5
    leaves_at_turn: float = -1.5
    stays_outside: float = -0.006
    stays_outside_at_turn: float = -0.3
    same_line_same_verse: float = -0.5
    same_line_other_verse: float = -2.0
    beam: float = 10.0
    """A path that is this far behind the best is dropped."""


class Copying(NamedTuple):
    """How a line is copied."""

    replaced_by: tuple[float, ...] = (0.2, 0.62, 0.13, 0.05)
    """How many signs, from none to three, another spelling has for one of the row's."""
    stays_astray: float = 0.3
    extra_sign: float = 0.02
    """After one that agrees, such as a phonetic complement."""
    runs_over: float = 0.3
    overhang: float = 0.55
    """The copy goes on past the end of the row; and for each further sign."""
    blur: float = 1.0
    blur_of_slack: float = 0.2
    anywhere: float = 0.15
    """By how many signs a patch may miss its place in the line, and the chance that it ignores it."""
    same_place: float = 0.65
    next_place: float = 0.1
    """From one line to the next, the patch keeps its place, or moves by one."""
    own_words: float = 0.01
    """The least weight that the chapter's own sign frequencies have in the background."""
    knee: float = 10.0
    above_knee: float = 0.6
    """Texts borrow whole lines from one another, so a single line's bits count less from here on."""
    stock_phrases: float = 0.35
    """The part of a line's bits that a small corpus cannot tell from a stock phrase."""


class Excerpts(NamedTuple):
    """What a passage pays, in bits, for standing in a tablet that does not otherwise copy the chapter."""

    cost: float = 4.0
    """Beside the choice of its place among the tablet's lines."""
    one_line: float = 4.0
    """What a lone line pays more, since it may be a turn of speech. Two lines pay half of it, and so on."""


class Rivals(NamedTuple):
    """What is taken off for the lines that other texts explain as well."""

    one: float = 0.6
    one_at_most: float = 15.0
    """One other text may share a real passage, so it takes only this part of only so many bits."""
    two: float = 1.3
    two_at_most: float = 100.0
    """What two others explain is a formula, and so is some of what stands around it. But no formula is
    longer than these bits."""
    most: float = 0.95
    """The greatest part of a hit that is taken off."""


class Hint(NamedTuple):
    """The hint from wording."""

    gives: float = 10.0
    takes: float = 40.0
    fades_at: float = 12.0
    """Its bounds: alone it is never `strong`. It fades as passages take over."""
    pseudocounts: tuple[float, ...] = (1500.0, 8.0, 3.0)
    """For single signs, bigrams and trigrams: how many observations the estimate before is worth."""
    trust: float = 0.6
    """The chapter's weight beside the background's."""
    pool_pseudocount: float = 1.3e-4
    """A sign of this frequency in the chapters says as much about the next one as that sign's own does."""
    phrasing: float = 0.3
    favoured: float = 7.0
    literary: float = 13.0
    unparalleled: float = 4.0
    usually: float = -22.0
    """What each measure weighs, and the bits that the hint starts from."""
    unstored: float = -5.5
    """Those bits for a chapter that is not in the workspace, where only phrasing counts."""
    scrap: float = 6.0
    short_text: float = 12.0
    phrasing_fades: float = 0.3
    favoured_fades: float = 0.7
    """A few signs sound like nothing. Past a short text, two measures are divided by these powers of its
    length, since a whole genre shares words."""


class Mismatches(NamedTuple):
    """What speaks against two fragments being copies of one text, although a passage aligns."""

    within: float = 2.0
    beside: float = 3.0
    """The bits that a line costs which differs on the two: within the passage, and above or below it."""
    reach: int = 4
    """Lines. Further from the passage, a column may have ended."""
    agrees: float = 2.0
    """A line agrees from these bits."""
    catchline: float = 0.2
    last_lines: int = 5
    """A tablet ends with the first line of the next in its series. So a line or two that open one tablet and
    stand among these last lines of another keep only that part of their bits."""


class Grouping(NamedTuple):
    """Which pairs link fragments, and which links make a group."""

    duplicate: float = 20.0
    line_bits: float = 4.0
    """A pair with fewer bits than a duplicate is a stray match of each line in it that has these."""
    strays: float = 3.0
    """A line with so many stray matches is half formula: a date, a list of days, a receipt's wording."""
    mismatches: float = 0.5
    """The part of its mismatches that a link pays. The other links of its fragments also judge it."""
    least_link: float = 5.0
    core: float = 15.0
    """Slight links add chips to a text, but it takes one of these bits to show that there is a text."""
    share: float = 0.05
    """Two sets merge if the links between them are this part of all the smaller one's. A passage that two
    texts share makes far fewer links than either text has within."""
    copies: int = 3
    """A passage of a tablet is a text of its own if it has so many duplicates, and nothing else connects
    those with the tablet's other duplicates."""
    further_text: float = 40.0
    fewest_lines: int = 4
    """A link of these bits and lines puts a tablet in a further group, if its own has no copy of them."""


class JoinWording(NamedTuple):
    """How alike two pieces of one tablet are in wording."""

    formula_signs: int = 4
    formula_texts: float = 40.0
    """A run of so many signs keeps about a third of its weight if so many texts have it."""
    triple_weight: float = 0.7
    """A run of three signs repeats what its two pairs say."""
    neighbours: int = 12
    most_holders: int = 400
    """Each piece is linked to so many others, by the runs that at most so many pieces hold."""
    damping: float = 0.45
    """The power of a neighbour's norm that divides its votes. Less than 1 favours large tablets."""
    walk_lengths: tuple[int, ...] = (4, 6)
    walks_by_chance: float = 0.4
    """The walks along those links that are compared, and how often any piece is taken to be reached."""


class JoinEdges(NamedTuple):
    """What the edge of a line counts as a break."""

    sign_pseudocount: float = 16.0
    """Added to the uses of a single sign."""
    rival: float = 1.5
    """Another line with the same run at its edge would fit as well, so it counts as this many uses."""
    edge_pseudocount: float = 8.0
    natural_end: float = 0.44
    """The uses that are added to a run, and the power by which it is discounted if lines often stop at it."""
    repeated: float = 0.7
    """The power by which an edge is discounted for recurring on its piece."""
    colophon: float = 0.03
    """The factor for an edge in a colophon, whose words are the same on hundreds of tablets."""


class JoinSeams(NamedTuple):
    """The odds that the lines of one piece go on in another."""

    lost_signs: tuple[float, ...] = (0.45, 0.37, 0.18)
    """How often a crack takes no sign of a line, one, or two."""
    sign_with_sign: float = 0.142
    sign_with_pair: float = 0.058
    sign_with_triple: float = 0.06
    pair_with_pair: float = 0.043
    pair_with_triple: float = 0.078
    triple_with_triple: float = 0.33
    """By the runs on either side of the crack: their part in a line's odds."""
    unexplained: float = 0.2
    """The odds of two lines that the corpus knows nothing of."""
    midway: float = 0.05
    """The odds of a seam that begins, or ends, at a line where both pieces go on."""
    usual_lines: int = 16
    """Two pieces with more lines between them have more ways to lie side by side, and pay for it."""


class JoinHosts(NamedTuple):
    """What it counts that two pieces duplicate the same tablet or chapter, their host."""

    even_bits: float = 6.0
    spread: float = 2.0
    """A match of these bits is as likely right as wrong, and its odds grow by e with so many more."""
    near_lines: float = 12.0
    """The lines over which the worth of lying close together fades."""
    meeting: float = 20.0
    """What one sure host counts, before the logarithm is taken."""


class JoinCatalogue(NamedTuple):
    """The bits that the catalogue gives a pair. They are set by judgement."""

    other_dig: float = -8.0
    unknown_dig: float = -1.0
    near_numbers: float = 0.8
    nearby: float = 3000.0
    next_numbers: float = 10.0
    """Two numbers in one series get `near_numbers * log(1 + nearby / (next_numbers + distance))`."""
    other_collection: float = -2.0
    other_period: float = -4.0
    other_genre: float = -1.5
    thickness: float = 0.5
    even_thickness: float = 0.15
    """The most that thickness gives or takes, which is little, since a piece may have lost one side; and the
    relative difference at which it does neither."""


class SameSpot(NamedTuple):
    """When two pieces preserve the same spot of a text, and so cannot join."""

    duplicate_bits: float = 10.0
    triples: float = 8.0
    triples_a_sign: float = 0.35
    """They do if they have these bits as duplicates; or share so many runs of three signs, in all and for
    each sign of the smaller."""
    shifted_lines: float = 2.0
    shifted_share: float = 0.4
    """Or if so many of a seam's lines, and such a share of them, repeat the other piece's next line."""
    doubt_from: float = 0.7
    """From this part of each of those limits, a pair begins to lose its bits."""
    marked_cost: float = 20.0
    """What it loses besides if both texts mark their restorations, so that there is no excuse."""


class JoinWeights(NamedTuple):
    """The bits of a suggestion, for each unit of each feature."""

    signs: float = 7.0
    pairs: float = 5.0
    triples: float = 4.5
    """For the roots of the cosines, by runs of each length."""
    walks: float = 0.3
    hosts: float = 2.7
    close: float = 0.9
    side_by_side: float = -0.9
    """For having the same hosts, for lying close together there, and for lying on the same lines."""
    smaller: float = 0.6
    larger: float = -0.75
    widths: float = -0.6
    copied: float = -0.8
    """For the logarithms of the sizes, of the ratio of the lines' lengths, and of the numbers of hosts.
    A large piece, or one of a common text, resembles many others."""
    seam: float = 0.9
    seam_kinship: float = 0.6
    seam_cost: float = 1.46
    """For pieces that touch: the weights of the seam's bits and of all the above, and what touching costs."""
    offset: float = -12.35
    """Added to every score, so that four in five strong rows are right."""


class JoinSearch(NamedTuple):
    """Which pairs are looked at."""

    line_pairs: int = 1_500_000
    most_lines: int = 150_000
    """Seams are tried with the pieces of most kinship, up to so many pairs of lines, and lines of theirs."""
    fewest_tried: int = 100
    tried_a_row: int = 4
    """But with no fewer pieces than these, in all and for each row that is asked for."""
    named_seam: float = 10.0
    """The bits from which a seam is named as a reason."""
    screened: int = 400
    screened_by_edges: float = 0.75
    """So many of a whole corpus's pairs are scored. This part is chosen by edges, and the rest by hosts."""
    screened_edges: int = 20
    """A run that ends or opens more lines than this is not followed."""
    screened_damping: float = 0.3
    """The power of two pieces' numbers of hosts that divides what they share."""


class Parameters(NamedTuple):
    background: Background = Background()
    colophons: Colophons = Colophons()
    indexing: Indexing = Indexing()
    profile: Profile = Profile()
    prefilter: Prefilter = Prefilter()
    seeding: Seeding = Seeding()
    passing: Passing = Passing()
    copying: Copying = Copying()
    excerpts: Excerpts = Excerpts()
    rivals: Rivals = Rivals()
    hint: Hint = Hint()
    mismatches: Mismatches = Mismatches()
    grouping: Grouping = Grouping()
    join_wording: JoinWording = JoinWording()
    join_edges: JoinEdges = JoinEdges()
    join_seams: JoinSeams = JoinSeams()
    join_hosts: JoinHosts = JoinHosts()
    join_catalogue: JoinCatalogue = JoinCatalogue()
    same_spot: SameSpot = SameSpot()
    join_weights: JoinWeights = JoinWeights()
    join_search: JoinSearch = JoinSearch()


TUNED = Parameters()
FITTED = ("copying", "excerpts", "rivals", "hint")


def fingerprint(before_stage: str | None = None) -> str:
    """A short name for the numbers of all stages before this one, or else of all."""
    count = len(TUNED) if before_stage is None else Parameters._fields.index(before_stage)
    return hashlib.sha256(repr(TUNED[:count]).encode()).hexdigest()[:8]
