from classifier.fingerprint import REPRINT_DISTANCE, distance, foreign_fingerprint
from classifier.starter.sources import starter_briefs


def test_a_fingerprint_is_the_majority_of_its_pairs_however_many_there_are():
    assert foreign_fingerprint("", "ja " * 3000) == foreign_fingerprint("", "ja " * 30) != "0" * 16


def test_reprints_in_another_language_are_near_equal_whatever_their_punctuation():
    briefs = starter_briefs("dev")
    text, other = (" ".join(brief.text[::-1] for brief in part) for part in (briefs[:10], briefs[10:20]))
    original = foreign_fingerprint("Titel", text)
    reprint = foreign_fingerprint("Anders", f"BERLIN (Agentur) – «{text.replace(',', ' ,')}»")
    assert (
        distance(original, reprint) <= REPRINT_DISTANCE < distance(original, foreign_fingerprint("", other))
    )


def test_with_no_text_the_title_is_used():
    assert foreign_fingerprint("Zwei Wörter", "") == foreign_fingerprint("", "zwei wörter")
    assert foreign_fingerprint("", "") == "0" * 16
