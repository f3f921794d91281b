"""The tuned numbers, stage by stage. `make fit` refits those of `FITTED`, groups, joins and proposals.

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
    stock_uses: float = 4.0
    stock_corpus: float = 2_500_000.0
    """A phrase is half stock if it is used that often, in a corpus of this many signs."""
    few_copies: float = 1.0
    """So many further uses of any run of a text, beside the first, are put down to its copies."""
    even_from: float = 0.3
    even_at: float = 0.5
    """A text has more copies if such a part of its runs of four signs are about equally common in the corpus:
    not at all below the first, and surely from the second."""
    copied_runs: float = 16.0
    """The runs that are added to a text's in working out that part, since a few may be equally common
    by chance."""
    frame_uses: int = 3
    """Two signs that a text has so often are the frame of a list, which other lists have too. The runs that
    open a line with them say nothing of its copies."""
    copied_spread: float = 1.8
    """The copies may have a single sign so many times as often as they have those runs."""
    long_run_bits: float = 4.0
    long_run_uses: float = 6.0
    """The least that a sign is worth at the end of a long run, and the uses of that run at which
    it is half."""
    reliable_corpus: float = 20_000.0
    """With this many signs, the background says as much about a sign's frequency as a chapter itself does."""
    copied_sign: float = 0.8
    """The greatest part of a single sign's uses that is put down to copies."""
    rarest: float = 2.0**-16
    rarest_candidate: float = 0.001
    """The least probability of any sign; and of one that a classifier, or an editor with A/B, proposes."""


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

    usually_varies: float = 0.18
    usual_weight: float = 30.0
    """How often a copy has another sign, and how many observations that is worth for any one sign."""
    habit_uses: float = 3.0
    habit_share: float = 0.004
    """The least that it takes for one sign to count as a habitual variant of another."""
    habit_pseudocount: float = 10.0
    """The copies that are added to a sign's, in working out how often it has such a variant."""
    least_varies: float = 0.03
    """How often any sign is replaced by one that is no habitual variant, at least."""
    novelty: float = 1.5
    """The manuscripts' worth of belief that a column has a spelling that none of them shows."""
    starts_a_variant: float = 0.7
    least_vary: float = 0.02
    most_vary: float = 0.7
    """Not every differing sign starts a spelling: some continue one."""
    skipped_verse: float = 0.06
    """The chance that a copy leaves out a verse that all witnesses have."""
    omission_pseudocount: float = 0.3
    """The witnesses that are added to those that have a sign or a verse, where others leave it out."""
    longest_omission: int = 8
    """Signs, or verses. A witness that passes over more has lost them in a break."""
    frequency_pseudocount: float = 200.0
    """The signs that are added to a chapter's length, in working out its own sign frequencies."""
    attested: float = 0.5
    """The power of a verse's number of witnesses by which a find is likelier there."""
    shared_signs: int = 6
    shared_by: float = 1.35
    shared_steepness: float = 6.0
    """A phrase of so many signs speaks half as much for its own text if so many others have it."""
    respelled_signs: int = 3
    """So many signs between two shared phrases are another spelling within one."""
    kin: int = 12
    kinship_rounds: int = 8
    """The chapters from which one borrows its vocabulary, and the rounds in which they are weighed."""
    rarest_bigram: float = 3e-5
    """The frequency of a bigram that none of them has."""
    common_bigram: int = 64
    """A bigram that more chapters hold says little of kinship, and costs the square of their number."""
    borrowed: float = 1500.0
    from_kin: float = 0.6
    """How many of a chapter's own signs the other chapters are worth, and the part of that from its kin."""
    short_chapter: float = 1000.0
    """Signs. Shorter chapters weigh alike among the kin and in the pool."""
    same_phrases: float = 0.2
    same_text: float = 0.7
    """A chapter is another's text if the other has this part of its phrases, and this part of the signs agree
    that both preserve."""
    own_phrase: int = 2
    own_phrases: float = 0.4
    """It is not if less than this part of the phrases that they share are in at most so many texts."""
    same_text_tried: int = 3
    common_phrase: int = 200
    """It is aligned with so many larger chapters, chosen by the phrases that at most so many hold."""
    longest_verse: int = 120
    """Signs. A longer line is cut into several verses, to bound the work on each."""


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
    contrast: float = 4.0
    steps_per_bit: float = 4.0
    """A term weighs `log2(1 + contrast * how much commoner it is in the chapter)`, rounded to such steps."""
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
    slack: float = 7.0
    """By how much a seed may seem to fall short of the cost of entering, and still be tried."""
    most_inherited: float = 30.0
    """Else the verses that merely lead to a long passage would crowd out those of a passage above it."""
    verses_back: tuple[float, ...] = (5.0, 0.2, 4.0, 7.0)
    """What it costs for a line to lie in the same verse as the one below it, in the verse before,
    and so on."""
    inside: float = 12.0
    """What a seed below a tablet's first line is expected to pay for the lines above it."""
    goes_on: float = 18.0
    chip_lines: float = 5.0
    """And for those below it: nothing for up to so many, and all from twice as many."""
    sign_cost: float = 1.0
    short_line: float = 4.0
    long_line: float = 20.0
    """A long line has bigrams in common with many verses by chance, so each of its signs costs something."""
    commonest: int = 60
    """A bigram that stands in more verses points to none of them."""
    margin: int = 3
    """The columns beyond a seed's verse in which its passage may begin."""


class Reach(NamedTuple):
    """How far the aligner looks from the anchors that it has."""

    lines: int = 5
    signs: int = 80
    columns: int = 160
    """The longest step within a passage."""
    least_step: float = 1.0
    """Bits. A step that passes over signs costs at least so many."""
    same_stretch: int = 24
    """Within so many columns, only one chain is followed."""
    ahead_verses: int = 2
    ahead_columns: int = 24
    """How far a window reaches beyond where a chain is expected."""
    line_without: float = 3.0
    behind_leader: float = 5.0
    """Bits: about what a line without an anchor costs, and how far an anchor may fall short of its chain."""
    beyond_passage: int = 20
    """Signs. Further from a passage, a side may have ended without a mark."""


class Copying(NamedTuple):
    """How a copy passes from one sign that it shares with its text to the next."""

    differing: float = 8.0
    differing_on: float = 2.0
    """Where k signs differ, a copy is less likely by the factor 1 + differing k + differing_on k²."""
    differing_lines: float = 0.4
    """What a sign counts among those if its whole line lies between the two, since it may face a break."""
    blur: float = 0.35
    blur_of_signs: float = 0.18
    blur_of_illegible: float = 0.4
    """By how many signs the next may miss its place: at least, and for each sign between the two."""
    line_for_line: float = 0.6
    unbroken: float = 0.12
    """The chance that a copy keeps its text's line ends; that it runs on without a loss; or else neither."""
    changes_manner: float = 0.12
    """The chance that this is decided anew at a line's end."""
    place_blur: float = 0.6
    place_blur_of_slack: float = 0.1
    anywhere: float = 0.1
    """By how many signs a patch may miss the place that it had in the line above, and the chance of any."""
    split_verse: float = 0.04
    """The chance of a line more than the text has verses."""
    line_length: float = 15.0
    line_length_doubt: float = 3.5
    line_length_blur: float = 2.5
    """The signs in a whole line of running text; how tablets differ in that; how one tablet's lines do."""
    lost: float = 1.5
    lost_doubt: float = 3.0
    """The signs that a text has lost at the end of a verse."""
    own_words: float = 0.5
    """The least weight that the chapter's own sign frequencies have in the background."""
    knee: float = 12.0
    above_knee: float = 0.8
    """Texts borrow whole lines from one another, so a single line's bits count less from here on."""
    copied_from: float = 0.15
    copied_at: float = 0.45
    """A text's many copies are left out of the background only for a passage that has such a part of its
    signs: not below the first, and wholly from the second. A shorter one may be a formula."""
    short_text: float = 30.0
    long_text: float = 90.0
    """Signs. A text counts as no shorter than the first, and no longer than the second."""
    stock_phrases: float = 0.3
    """The part of a sign's bits that a small corpus cannot tell from a stock phrase."""


class Ending(NamedTuple):
    """What a passage pays, in bits, for beginning or ending where both texts go on."""

    in_line: float = 11.0
    """The most for signs that differ in its own line."""
    beyond: float = 5.0
    per_doubling: float = 0.5
    """The most for the lines beyond: so much, and more for each doubling of the tablet's lines."""
    half_at: float = 1.5
    """It pays half of that if so many signs are preserved there on both."""
    further: float = 6.0
    """For each passage after the first."""
    credit: float = 2.0
    """What it gets back of the cost of naming its place, so that `strong` starts where hits can
    be trusted."""
    flush: float = 0.27
    """The chance that its first line starts or ends where its verse does."""
    nothing: float = -4.5
    """The bits of a pair that shares no passage, since a copy may have just what its text has lost."""
    beam: float = 4.0
    """A chain of signs that is this far behind the best is not followed into the next line."""


class Collating(NamedTuple):
    """Which of a witness's passages and lines are set under the others'."""

    seeding: Seeding = Seeding(
        least_bits=1.0, slack=8.0, inside=0.0, goes_on=0.0, sign_cost=0.3, long_line=13.0, commonest=150
    )
    copying: Copying = Copying(
        differing=2.5,
        differing_on=0.3,
        differing_lines=0.95,
        blur=0.7,
        place_blur=0.8,
        line_for_line=0.85,
        unbroken=0.05,
        changes_manner=0.05,
        split_verse=0.015,
        own_words=0.0,
        above_knee=0.5,
    )
    reach: Reach = Reach(behind_leader=7.0)
    ending: Ending = Ending(in_line=7.0, beyond=5.5, half_at=16.0, credit=3.0, further=0.0, beam=20.0)
    least_bits: float = 3.0
    transposed: float = 10.0
    """What a passage needs, and what it needs to stand out of its witness's order."""
    room: float = 0.4
    """It keeps its place if the text has so many columns there for each of its signs."""
    refrain: float = 220.0
    own_way: float = 60.0
    """What it needs if witness and text both go their own ways for so many signs before it and after it."""
    short_line: float = 1.5
    shared_sign: float = 1.5
    """A line without a passage is placed by its neighbours if it differs in at most so many signs."""
    sure_count: float = 2.0
    """So many more may differ if both sides give the same count, and again if the breaks are marked."""
    counted_lines: int = 4
    """So many lines beyond a passage are placed by counting, on a witness without marks of sides or gaps."""
    whole_lines: float = 0.85
    """The quantile of the verses' lengths that is taken for that of a whole line."""
    looked_back: int = 200
    """In putting passages in order, each is tried after so many before it."""
    likeliest: float = 0.5
    """No sign is expected with a greater probability."""
    divider_odds: float = 0.5
    """Two dividers that agree are worth less than nothing, lest they keep the words between them apart."""
    one_by_one: int = 4
    few_new_signs: int = 12
    """For every so many witnesses that are placed, one more is aligned with the same profile, as long as none
    of them brings more than a few new signs."""
    most_revised: int = 60
    """So many witnesses are placed again. Those that come later have had most of the text before them."""


class Coverage(NamedTuple):
    """What a hit gains or loses by the part of its tablet's lines that meet the chapter."""

    all_lines: float = 9.0
    """The bits that it gains if they all do, and are many."""
    knee: float = 10.0
    above_knee: float = 0.3
    """If hardly any do, its bits beyond the knee count by this part. So copies stand above quotations."""


class WordingHint(NamedTuple):
    """How much a fragment sounds like a chapter, where it shares no passage with it."""

    gives: float = 6.0
    takes: float = 65.0
    fades_at: float = 22.0
    """Its bounds: alone it is never `strong`. It fades as passages take over."""
    unquoted: float = 35.0
    quoted_among: float = 8.0
    """The most that it takes from a passage, and the differing signs around that at which it is a quarter."""
    chance_passage: float = 2.0
    """That bound falls so many times as fast once it is below 0."""
    pseudocounts: tuple[float, ...] = (1500.0, 8.0, 3.0)
    """For single signs, bigrams and trigrams: how many observations the estimate before is worth."""
    trust: float = 0.6
    """The chapter's weight beside the background's."""
    pool_pseudocount: float = 1.3e-4
    """A sign of this frequency in the chapters says as much about the next one as that sign's own does."""
    phrasing: float = 0.65
    favoured: float = 9.1
    literary: float = 10.4
    unparalleled: float = 5.2
    usually: float = -31.0
    """What each measure weighs, and the bits that the hint starts from."""
    unstored: float = -7.2
    """Those bits for a chapter that is not in the workspace, where only phrasing counts."""
    scrap: float = 6.0
    short_text: float = 12.0
    phrasing_fades: float = 0.3
    favoured_fades: float = 0.7
    """A few signs sound like nothing. Past a short text, two measures are divided by these powers of its
    length, since a whole genre shares words."""


class Describing(NamedTuple):
    """What is said of a hit: its rival, its closest manuscript, and what it adds."""

    rival_share: float = 0.6
    rival_runs: int = 2
    """Another chapter is a rival if it has this part of the hit's runs of three signs, and so many."""
    excerpt_lines: int = 4
    excerpt_share: float = 1 / 3
    """A hit is an excerpt if its best passage has at most so many lines, and this part of its tablet's."""
    differing_sign: float = 0.01
    overall_fit: float = 0.4
    """In choosing the manuscript beside a line: what a sign counts for being there at all, and the advantage
    of the manuscript that fits the whole hit best."""
    short_line: float = 0.7
    """A line of bare signs that has less of the usual length has lost an end."""
    respelled_columns: int = 2
    """More beyond a line's end may be the start of the next, on a tablet whose lines end elsewhere."""
    close_copy: float = 10.0
    """Bits a line. A colophon or a formula has fewer, and what stands beside it is no part of the chapter."""
    runs_on: int = 10
    """How many lines are taken to continue a passage, on a piece that does not say where a side ends."""


class Pairing(NamedTuple):
    """Which pairs of fragments are compared, and what their passages are called."""

    seeding: Seeding = Seeding(goes_on=6.0)
    copying: Copying = Copying(
        own_words=0.15, above_knee=0.65, copied_from=0.25, copied_at=0.55, short_text=90.0
    )
    ending: Ending = Ending(beyond=7.0, half_at=3.0, further=12.0, credit=0.0, beam=6.0)
    """There are far more tablets than chapters for chance to choose from."""
    close_candidate: float = 0.67
    """An exemplar that was read from a photo keeps the candidates with this part of the best one's weight.
    With all of them on both sides, most signs would match somewhere, at eight times the work."""
    duplicate: float = 0.55
    """Two tablets share only an entry if less than this part agrees of the signs that both preserve."""
    date_lines: int = 4
    record_lines: int = 25
    """A month among so many last lines makes a dated record of a tablet that has at most so many."""
    record: float = 10.0
    record_sign: float = 2.0
    """What a pair of such records pays, and more for each sign that differs. A receipt is rarely copied,
    and then exactly."""


class SameTablet(NamedTuple):
    """When two records are taken for one tablet. Two editors still differ in a sign, and at a break."""

    runs: float = 0.88
    ends: float = 0.8
    """The share of one's runs of three signs, and of its line ends, that the other must have."""
    fewest_runs: int = 8
    fewest_ends: int = 6
    fewest_breaks: int = 4
    many_ends: int = 30
    """Fewer lines that show no break may well be the same on two tablets."""


class Grouping(NamedTuple):
    """Which pairs link fragments, and which links make a group."""

    whole_line: float = 3.0
    parting: float = 4.2
    """Beyond a passage, a line of so many signs is no edge of a break; and where both tablets have so many
    signs that differ, it is half sure that they part."""
    firm: float = 0.4
    """A passage ends with the last line in which this part of the signs agree."""
    one_end: float = 0.5
    side: float = 14.0
    section: float = 34.0
    """A link loses this part if the tablets part at one end, and all if they do at both. A passage of `side`
    lines loses half as much for the one, and one of `section` lines for the other."""
    stray: float = 36.0
    repeats: float = 3.0
    repeat_power: float = 1.3
    """A pair of so many bits is half a stray match of its lines. A line with so many stray matches is half a
    formula, and keeps this power of the rest."""
    entries: float = 0.5
    """A line is half a shared entry if so many other tablets have it, and part at both ends of it."""
    chance: float = 4.0
    power: float = 0.6
    """A link weighs this power of its bits beyond chance, so that many links count for more than a long
    one."""
    unshared: float = 6.3
    unshared_power: float = 8.0
    """Chance may give so many bits more, by this power of the smaller tablet's part that is not shared."""
    negligible: float = 0.2
    """A link of less weight has none."""
    sure_passage: float = 28.0
    excerpt: int = 8
    excerpted: float = 0.59
    """A tablet of excerpts has passages of these bits and at most so many lines, in this part of its
    lines."""
    school_tablet: int = 32
    """The most lines that a pupil's tablet has."""
    loose_end: float = 14.0
    """So many bits at either end of an overlap may be chance, and hold no lines together."""
    crossing: float = 0.75
    """Nor do overlaps that are at most this part of those that end there: pupils learn in the same order."""
    copies: int = 3
    """A tablet passes from one text to another where so many duplicates end, and so many others begin."""
    least_link: float = 0.3
    core: float = 4.0
    """Weights: the least that adds a chip to a text, and the least that shows that there is a text."""
    share: float = 0.01
    usual_length: float = 150.0
    growth: float = 3.0
    most_share: float = 0.4
    """Two sets merge if the links between them are a `share` of all the smaller one's, since a passage that
    two texts share makes far fewer links than either has within. It is twice that for a text of the usual
    length, in lines, and grows with this power of the length, up to the most."""
    evenness: float = 0.3
    """The length counts by this power of how even the two are, since a small addition changes little."""
    dense: float = 0.5
    """They also do if this part of their pairs have a usual link."""
    parted: float = 0.9
    parted_power: float = 14.0
    undecided: float = 10.0
    """Two sets need all the smaller one's links if this share of their pairs' support is of parting, and a
    steep power of that otherwise. So much support for neither side is added first."""
    still_closest: float = 0.98
    """Two sets keep their turn to merge while they have this part of the closeness that gave it to them."""
    longest_gap: int = 5
    """A tablet's passage in a group runs on over so many lines that have no copy."""
    further_text: float = 14.0
    fewest_lines: int = 2
    taken: float = 0.25
    """A passage of these bits and lines puts a tablet in a further group, if its own has no more than
    this part of those lines."""
    shared_entry: float = 12.0
    shared_entries: float = 3.0
    """It takes so many passages of these bits, or a catchline, to put two texts in one series."""
    series_share: float = 0.08
    """The `share` by which series merge."""
    continues: float = 0.25
    """A group continues a chapter that this part of its members copy."""
    fewest_phrases: int = 3
    most_holders: int = 8
    """A member is aligned with a chapter that has so many of its phrases, of those that few chapters have."""
    likely_genre: float = 0.5
    """The probability from which a proposed genre names a group."""
    looked_at: int = 3
    """The lines beyond a passage's end that show whether two tablets part there."""
    after_catchline: int = 2
    """So many written lines may follow a catchline: the rubric, or an unmarked colophon."""


class JoinWording(NamedTuple):
    """How alike two pieces of one tablet are in wording."""

    formula_signs: int = 4
    formula_texts: float = 40.0
    formula_share: float = 0.01
    """A run of so many signs keeps about a third of its weight if so many texts have it; in a large corpus,
    where many share a run by their subject alone, if this part of them do."""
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


class Resemblance(NamedTuple):
    """How much a text resembles a tablet, from the pairs and triples of signs that they share."""

    short_text: float = 10.0
    weight_per_sign: float = 80.0
    """A text's own sum of squared IDFs is taken to be this for each sign, and for so many more."""


class Restoring(NamedTuple):
    """Which witnesses are heard at a break, and where a restoration stops."""

    texts: int = 200
    """In so many resembling texts, one sign makes a witness. Elsewhere it takes two."""
    witnesses: int = 256
    own_resemblance: float = 0.1
    resembling: float = 3000.0
    """In the language model a text counts once, and this often times its squared resemblance."""
    pair_pseudocount: float = 50.0
    run_doubt: float = 1.5
    reading_doubt: float = 3.0
    """How many observations a shorter context is worth, for each different sign that a longer one has."""
    tablet_doubt: float = 100.0
    """How many signs of the tablet weigh as much as the resembling texts, in which signs are usual."""
    ample_votes: float = 300.0
    """More votes than these add little: scribes vary, however close a duplicate is."""
    window: int = 70
    fading: float = 0.975
    """Pairs are compared for so many positions on either side, each worth this part of the one before."""
    common_pair: float = 0.007
    common_sign: float = 2.5
    """A pair of this frequency, and a sign of this surprise in nats, say nothing of a witness."""
    variant: float = 0.03
    """The chance that the scribe departs from a lone witness. It falls with the root of their number."""
    sure: float = 0.8
    """From this probability on, an editor's other restoration is said to differ."""
    least: float = 0.3
    """No sign is added that would leave a restoration less likely than this."""
    kept_share: float = 0.83
    """Its beginning is listed by itself, for as long as it keeps this part of its probability."""
    first_signs: tuple[float, ...] = (0.1, 1.0, 1.0)
    close_share: float = 0.3
    """Restorations are ranked by their first signs, each of this worth. A guess goes on to so many if its
    first sign has this part of the best one's probability."""
    ending: float = 0.75
    """It fills its break if this part of the witnesses have nothing more."""
    empty_gap: float = 0.6
    """Where none has, this is the chance that nothing more is lost, although the editor marks a break."""


class WitnessWeights(NamedTuple):
    """What each trait of a witness adds to the logarithm of its vote. `make fit` fits them."""

    any: float = 0.89
    shared: float = 3.34
    """The signs that it shares with the edge."""
    other_sign: float = -2.63
    one_sign: float = -1.99
    """It has another sign at the very edge; or that one, but not the one before."""
    to_line_end: float = 2.18
    next_line: float = -1.54
    rest_of_line: float = -0.52
    other_place: float = -0.56
    """How far its line goes on, if the break ends the tablet's; how much earlier or later it stands in it."""
    other_reading: float = -1.29
    aligned: float = 2.37
    resemblance: float = 1.33
    size: float = -0.39
    has_states: float = 0.76
    pairs_before: float = 1.92
    pairs_beyond: float = 1.29
    lines_before: float = 1.04
    lines_beyond: float = 1.34
    own: float = 0.18
    own_going_on: float = 0.83
    own_nearness: float = 2.14
    own_but_one: float = 1.4
    """It is on the tablet itself; that, after a restored sign; near by; two lines away, as in a bilingual."""
    own_lines: float = 1.7


class CandidateWeights(NamedTuple):
    """The power of each estimate in a restored sign's odds."""

    votes: float = 0.21
    ample_votes: float = -0.14
    share_of_votes: float = 2.45
    after_sign: float = 0.09
    after_run: float = 0.3
    after_reading: float = 0.48
    frequency: float = -0.24
    in_resembling: float = 0.29
    on_tablet: float = 0.3
    ends_lines: float = 0.12
    ends_own_lines: float = 0.75
    in_duplicates: float = 1.11


class Reading(NamedTuple):
    """How the readings of other texts are counted for a tablet."""

    closest: int = 20
    unlike: float = 0.1
    likeness: float = 3.0
    """A text counts by this power of its resemblance, over that of the closest texts, plus `unlike`."""
    lent: float = 10.0
    """A line that is aligned with the tablet's counts so many times more."""
    repeats: float = 0.4
    """A value that a text has n times counts, each time, as n to the minus this."""
    passage: int = 6
    """Lines, within which a value is repeated near by."""
    other_case: float = 0.1
    value_doubt: float = 0.2
    context_doubt: float = 1.0
    pair_doubt: float = 1.5
    association_doubt: float = 2.0
    """Pseudocounts: of a sign's values, of those in a context, of two signs' and of classes of readings."""


class ReadingNetwork(NamedTuple):
    """The network that reads signs from their surroundings, and its training."""

    company_signs: int = 256
    company_doubt: float = 5.0
    dimensions: int = 16
    """For each kind of company of a pair: the signs counted, a pseudocount, and the components kept."""
    mean_weight: float = 2.0
    """Of a line's or a text's mean vector, beside a pair's."""
    units: int = 64
    noise: float = 0.1
    """The spread of the weights before the training."""
    prior: float = 0.7
    """The power of a value's uses in its odds."""
    epochs: int = 6
    most_steps: int = 1_500_000
    rate: float = 0.022
    rate_shares: tuple[float, ...] = (0.25, 1.0, 0.2)
    """For the output of a state, of a value and of a kind."""


class ReadingWeights(NamedTuple):
    """What each trait of a reading adds to the logarithm of its odds. `make fit` fits them.

    The first are of its value, its value in either case and its word's end, in each kind of context.
    """

    value_alone: float = 0.22
    value_left: float = -0.02
    value_right: float = -0.06
    value_both: float = 0.49
    value_wide: float = -0.4
    value_network: float = 0.25
    any_case_alone: float = -0.42
    any_case_left: float = 0.35
    any_case_right: float = 0.26
    any_case_both: float = 0.36
    any_case_wide: float = -0.39
    any_case_network: float = 0.0
    end_alone: float = -0.38
    end_left: float = 0.24
    end_right: float = 0.35
    end_both: float = -0.39
    end_wide: float = 0.23
    end_network: float = 0.33
    any_end: float = 0.16
    share_left: float = 0.15
    share_right: float = 0.48
    """Its chance after the signs before it, and before those after it; not as a logarithm."""
    line: float = -0.23
    tablet: float = 0.15
    """How common its kind is in the line, and on the tablet: syllables, word signs or numbers."""
    repeated: float = 0.46
    repeated_nearby: float = 0.33
    unattested: float = 0.87
    """The library has the value only in the other case."""
    joined_determinative: float = -0.87
    joined_number: float = 0.68
    further_sign: float = 3.06
    joined: float = -0.31
    ends_lines: float = -0.12
    next_starts_lines: float = -0.03
    pair_starts_lines: float = -0.38


class NeighbourWeights(NamedTuple):
    """The same for two readings side by side."""

    together: float = 0.69
    kinds: float = -0.06
    next_kind: float = 0.18
    kind_before: float = 0.39
    sounds: float = 0.32
    """The letters that meet, as in `pa-aq`."""


class Subjects(NamedTuple):
    """The vectors that say what a text is about."""

    fewest_holders: int = 3
    terms: int = 30_000
    """A run is a term if so many texts have it. The latent dimensions use so many of the commonest."""
    dimensions: int = 256
    reliable_terms: float = 300.0
    """A text with fewer of those terms counts less in finding the dimensions."""
    neighbours: int = 100
    duplicates: int = 10
    most_holders: int = 400
    """A text is blended with so many nearest ones, and with so many that share terms of at most so many."""


class Genres(NamedTuple):
    """How genres are learnt from those vectors."""

    subject: float = 1.0
    """What the likeness of two subjects counts beside that of the texts' own terms."""
    intercept: float = 0.2
    """What any two texts count as alike, so that common genres are expected."""
    ridge: float = 0.5
    most_teachers: int = 4000
    """Learning takes time with the cube of their number."""
    calibration: tuple[float, ...] = (8.0, 0.0, 0.0)
    calibration_spread: tuple[float, ...] = (4.0, 0.5, 2.0)
    """What is expected of `genre_model.Model.calibration` before it is fitted, and how loosely."""
    safe: float = 0.8
    likely_genre: float = 0.4
    """A path that is safe goes on to a genre that is so likely, and to a series that is safe."""
    least_genre: float = 0.15
    likely_series: float = 0.6
    """Any other goes on to a genre, and to a series, that are so likely."""
    even_signs: float = 2.5
    """The probabilities of a scrap with so many signs are halved, since catalogued fragments are larger."""


class Parallels(NamedTuple):
    """Which other lines are a line's parallels."""

    compared: int = 40
    """The lines that share the most pairs with it are compared sign by sign."""
    run: float = 3.0
    differing: float = 2.5
    """The bits that each further run of shared signs costs, and each sign that differs."""
    stray: float = 12.0
    neighbours: float = 0.4
    most_context: float = 20.0
    """A parallel gains this part of what the lines around it share above `stray` bits, up to a limit."""
    aligned: float = 15.0
    """What it gains by lying in a duplicate that is aligned there."""
    resembling: float = 30.0
    most_resembling: float = 0.25
    """And by its text's resemblance to the tablet, up to a limit."""
    loose_gain: float = 0.75
    close_gain: float = 1.25
    """It gains at most so many times its own bits; and so many more if it is close and has all the line."""
    margin: float = 4.0
    """It needs so many bits more than chance gives in a corpus of that size."""
    formula: int = 10
    formula_signs: int = 3
    above_formula: float = 12.0
    """What so many tablets have, of so many signs, is a formula. A listed place has so many bits more."""


class Partners(NamedTuple):
    """Which fragments are aligned with one another, and when that is done again."""

    proposed: int = 2000
    copies: int = 400
    exemplars: int = 150
    """Of the fragments that the index proposes, so many smaller and larger ones are aligned. A larger one
    costs more, since its profile has to be made."""
    size_power: float = 0.3
    """The index favours scraps, as a chapter's queue should. This power of a fragment's size undoes that."""
    each: int = 130
    damping: float = 0.3
    """For all pairs, each fragment gets so many, by votes that are divided by this power of their sizes."""
    fewest_transliterations: int = 8
    fewest_readings: int = 2
    few_readings: float = 1000.0
    """A machine reading gets at least so many partners of either kind. It is halfway between those and `each`
    if the corpus has so many readings."""
    steps: int = 6000
    steps_a_trigram: int = 40
    """Its trigrams are followed, rarest first, to so many holders. So the work grows as the corpus does."""
    slight_drift: float = 0.3
    drift: float = 3.0
    """Bits, by which a change moves all of a fragment's signs. From the first, its pairs are aligned again;
    from the second, also those that had no evidence."""
    small_change: float = 1 / 300
    """The part of the fragments. A larger change makes the background as a whole more reliable, or less."""
    least_bits: float = 2.0
    most_chapters: int = 3
    """For joins, a fragment lies on any text that it matches with these bits, and on so many chapters."""


class Composites(NamedTuple):
    """When a tablet without links is put under a composite of its edition."""

    tried: int = 10
    """The tablet's best hits that are looked at."""
    least_bits: float = 10.0
    """What a composite needs, on lines that no better one has taken, unless the catalogue vouches for it."""
    least_share: float = 0.5
    """Of the signs of a tablet that no catalogue lists. With less, it may only quote the text."""


class Parameters(NamedTuple):
    background: Background = Background()
    colophons: Colophons = Colophons()
    indexing: Indexing = Indexing()
    profile: Profile = Profile()
    seeding: Seeding = Seeding()
    reach: Reach = Reach()
    copying: Copying = Copying()
    ending: Ending = Ending()
    collating: Collating = Collating()
    prefilter: Prefilter = Prefilter()
    coverage: Coverage = Coverage()
    hint: WordingHint = WordingHint()
    describing: Describing = Describing()
    pairing: Pairing = Pairing()
    partners: Partners = Partners()
    same_tablet: SameTablet = SameTablet()
    grouping: Grouping = Grouping()
    join_wording: JoinWording = JoinWording()
    join_edges: JoinEdges = JoinEdges()
    join_seams: JoinSeams = JoinSeams()
    join_hosts: JoinHosts = JoinHosts()
    join_catalogue: JoinCatalogue = JoinCatalogue()
    same_spot: SameSpot = SameSpot()
    join_weights: JoinWeights = JoinWeights()
    join_search: JoinSearch = JoinSearch()
    resemblance: Resemblance = Resemblance()
    restoring: Restoring = Restoring()
    witnesses: WitnessWeights = WitnessWeights()
    candidates: CandidateWeights = CandidateWeights()
    reading: Reading = Reading()
    reading_network: ReadingNetwork = ReadingNetwork()
    readings: ReadingWeights = ReadingWeights()
    neighbours: NeighbourWeights = NeighbourWeights()
    subjects: Subjects = Subjects()
    genres: Genres = Genres()
    parallels: Parallels = Parallels()
    composites: Composites = Composites()


TUNED = Parameters()
FITTED = ("copying", "ending", "coverage", "hint")


def fingerprint(before_stage: str | None = None) -> str:
    """A short name for the numbers of all stages before this one, or else of all."""
    count = len(TUNED) if before_stage is None else Parameters._fields.index(before_stage)
    return hashlib.sha256(repr(TUNED[:count]).encode()).hexdigest()[:8]
