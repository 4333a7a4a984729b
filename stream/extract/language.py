"""The language of a text."""

from resiliparse.parse.lang import detect_fast


def detect_language(text: str) -> str | None:
    words = text[:1500].lower().split()
    if len(words) < 8:
        return None
    if sum(word in {"the", "and", "of", "to", "with", "that", "for"} for word in words) > len(words) / 25:
        return "en"
    language, distance = detect_fast(text[:1500])
    return str(language) if distance < 700 else None
