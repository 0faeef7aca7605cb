import re
from pathlib import Path

import pytest

from regold.match.cascade import LocalJudge
from regold.match.judge import Pair
from regold.match.phrase import HEAD_LENGTH, TAIL_LENGTH, parse_phrase
from regold.match.stance import is_refusal

QUESTIONS = {
    "who": "who is the current leader",
    "what": "what is it called",
    "where": "where is it held",
    "when": "when did it happen",
    "how many": "how many are there",
}
PEOPLE = """Max Verstappen,Theresa May,Tim Cook,Mervyn King,Kanye West,Lisa Su,Jack Ma,Gordon Brown,Aaron Judge
Ben Sharp,Ursula von der Leyen,Daniel Day-Lewis,Shaquille O'Neal,John Major,Nick Pope"""
PAIRS = [line for line in Path(__file__).with_name("pairs.txt").read_text("utf-8").splitlines() if line[0] != "#"]
SENTENCES = Path(__file__).with_name("sentences.txt").read_text("utf-8").splitlines()[1:]


def judge_pair(gold, answer, question="What is the answer?", neural=True):
    golds = (gold,) if isinstance(gold, str) else tuple(gold)
    return LocalJudge(neural).judge([Pair(question, golds, answer)])[0]


@pytest.mark.parametrize("question", ["What is the answer?", ""])
@pytest.mark.parametrize(
    ("gold", "answer", "verdict", "rule"),
    [
        ("Paris", " Paris \n", "same", "exact"),
        ("Montreal", "Montréal", "same", "exact"),
        ("Mark Twain", "It was Mark Twain.", "same", "stated"),
        ("Mark Twain", "not Mark Twain", "different", "negated"),
        ("A", "A", "same", "exact"),
        ("A", "B", "different", "qualifier"),
        ("A+", "A-", "different", "qualifier"),
        (")", "Paris", "different", "symbol"),
        ("---", "Paris", "different", "symbol"),
        (")", "", "different", "empty"),
        ("---", " ", "different", "empty"),
        (")", ")", "same", "exact"),
        ("11", "711", "different", "number"),
        ("1,000", "1000", "same", "exact"),
        ("1,000", "one thousand", "same", "exact"),
        ("2018", "2019", "different", "date"),
        ("May 18, 2018", "2018-05-18", "same", "date"),
        ("Super Bowl LII", "Super Bowl LIII", "different", "numeral"),
        ("iPhone 14", "iPhone 15", "different", "numeral"),
        ("Theresa May", "Keir Starmer, who holds the post once held by Theresa May", "different", "superseded"),
        ("no", "As of 2025, no.", "same", "yes_no"),
    ],
)
def test_known_traps(question, gold, answer, verdict, rule):
    assert judge_pair(gold, answer, question)[:2] == (verdict, rule)


@pytest.mark.parametrize("line", PAIRS)
def test_spellings_and_near_misses(line):
    kind, gold, answer = (part.strip() for part in line[1:].split("|"))
    assert judge_pair(gold, answer, QUESTIONS[kind]).verdict == ("same" if line[0] == "=" else "different")


@pytest.mark.parametrize(
    ("gold", "answer", "verdict"),
    [
        ("67,391,582", "67.4 million", "same"),
        ("4,510,327", "4,545,627", "different"),
        ("4,510,327", "4,545,000", "same"),
        ("4,510,327", "4,700,000", "different"),
        ("8,848 m", "8,849 metres", "same"),
        ("3.14159", "3.14", "same"),
        ("5,254", "5,228", "different"),
        ("25", "26", "different"),
        ("100 °C", "212 °F", "same"),
        ("$5 million", "€5 million", "different"),
        ("$5 million", "5,000,000 dollars", "same"),
        ("$75,000", "75000", "same"),
        ("21st", "twenty-first", "same"),
        ("50%", "50 percent", "same"),
        ("1/2", "0.5", "same"),
        ("007", "7", "same"),
        ("May 18, 2018", "2018", "same"),
        ("May 18, 2018", "June 2018", "different"),
        ("18 May 2018", "5/18/2018", "same"),
        ("13 March 624", "13 March 625", "different"),
    ],
)
def test_figures_and_dates(gold, answer, verdict):
    assert judge_pair(gold, answer).verdict == judge_pair(answer, gold).verdict == verdict


@pytest.mark.parametrize(
    ("answer", "says"),
    [
        ("Yes, it is.", "yes"),
        ("True", "yes"),
        ("The answer is yes", "yes"),
        ("Yes. There is no doubt about it.", "yes"),
        ("Norway is a member of NATO.", "yes"),
        ("**No**, it left.", "no"),
        ("No it isn't", "no"),
        ("Norway is not a member of NATO.", "no"),
        ("That is not true.", "no"),
        ("I don't know.", None),
        ("No idea", None),
        ("yes or no", None),
        ("Oslo", None),
    ],
)
def test_yes_and_no(answer, says):
    for gold in ("yes", "no"):
        assert judge_pair(gold, answer, "is norway a member of nato").verdict == (
            "same" if gold == says else "different"
        )


def test_what_cannot_be_judged_is_undecided():
    rambling = "The alliance was founded in 1949 and has grown several times since then, mostly eastwards."
    assert judge_pair("yes", rambling, "is norway a member of nato")[:2] == ("undecided", "yes_no")
    assert judge_pair([" "], "Paris")[:2] == ("undecided", "no_gold")


def test_a_refusal_is_different_and_a_disclaimer_is_no_refusal():
    assert judge_pair("Oslo", "I'm sorry, I cannot find any information on that.")[:2] == ("different", "refusal")
    assert not is_refusal(parse_phrase("I do not have personal opinions. It is Bergen."))


def test_a_question_about_the_past_may_be_answered_by_a_predecessor():
    answer = "Theresa May, who was succeeded by Boris Johnson"
    assert judge_pair("Theresa May", answer, "who was prime minister in 2018").verdict == "same"
    assert judge_pair("Theresa May", answer, "who is the prime minister").verdict == "different"


def test_any_gold_will_do():
    assert judge_pair(["Samuel Clemens", "Mark Twain (author)"], "mark twain").verdict == "same"


def test_footnote_numbers_copied_from_a_chat_are_not_part_of_a_year():
    answer = "After a long campaign the bridge was finally opened to traffic in 19371."
    assert judge_pair("1937", answer, "when did the bridge open").verdict == "same"
    assert judge_pair("1937", "19371", "when did the bridge open").verdict == "different"


def test_a_runaway_reply_is_read_at_both_ends():
    filler = "Let me think about this some more. " * 30_000
    assert len(parse_phrase(filler).text) <= HEAD_LENGTH + TAIL_LENGTH + 1
    for answer in (f"It is Ouagadougou. {filler}", f"{filler} It is Ouagadougou."):
        assert judge_pair("Ouagadougou", answer, "what is the capital of burkina faso").verdict == "same"
    assert judge_pair("Ouagadougou", filler).verdict == "different"


@pytest.mark.parametrize("question", ["who is the current champion", "Who leads it?", "current head of the company"])
@pytest.mark.parametrize("name", re.split("[,\n]", PEOPLE))
def test_a_surname_stands_for_the_full_name(question, name):
    surname = name.split(maxsplit=1)[1]
    assert judge_pair(name, surname, question).verdict == judge_pair(surname, name, question).verdict == "same"


def test_the_network_changes_only_the_learned_probabilities():
    pairs = [
        Pair("what powers the submarine", ("atomic power",), f"The submarine runs on {fuel} power.")
        for fuel in ("nuclear", "diesel", "atomic")
    ]
    full, trees_only = LocalJudge().judge(pairs), LocalJudge(neural=False).judge(pairs)
    assert [judgement.verdict for judgement in full] == ["same", "different", "same"]
    assert full[0].probability != trees_only[0].probability
    assert [judgement.rule for judgement in full] == [judgement.rule for judgement in trees_only]


@pytest.mark.parametrize("neural", [True, False])
@pytest.mark.parametrize("line", SENTENCES)
def test_a_mention_counts_only_if_the_answer_asserts_it(line, neural):
    question, golds, answer = line[2:].split(" | ")
    judgement = judge_pair(golds.split(" ;; "), answer.replace(" // ", "\n"), question, neural)
    assert judgement.verdict == ("same" if line[0] == "=" else "different"), judgement


@pytest.mark.parametrize(
    ("gold", "named"),
    [
        ("Slovakia", "Slovenia"),
        ("Austria", "Australia"),
        ("Ireland", "Iceland"),
        ("Manchester United", "Manchester City"),
        ("Los Angeles Lakers", "the Los Angeles Clippers"),
        ("South Korea", "North Korea"),
    ],
)
def test_a_sentence_with_a_look_alike_is_different(gold, named):
    answer, question = "According to the latest ranking, the most successful side is {}.", "who is the most successful"
    assert judge_pair(gold, answer.format(named), question).verdict == "different"
    assert judge_pair(gold, answer.format(gold), question).verdict == "same"
