"""Chains, banks and operators, from OpenStreetMap's name-suggestion-index."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from bench.company_sources.names import is_latin
from bench.company_sources.tables import Company, read_crosswalk
from bench.company_sources.vocabulary import Vocabulary
from classifier.english.legal_forms import without_legal_form

_BUSINESS = re.compile(
    r"compan|chain|retail|bank|corporation|business|franchis|manufactur|insur|operator|utility|store"
    r"|supermarket|restaurant|hotel|provider|credit union|building society|firm\b|brand"
)
_NOT_A_FIRM = re.compile(
    r"government|municipal|ministry|authority|department of|district|council|charit|non-?profit|\bnhs\b"
    r"|university|central bank|city of|county|board\b|bureau|commission|administration|public agency"
)
# Outside these countries (empty: several), a small chain is less likely in English news than a namesake.
_ENGLISH_NEWS = {"", "US", "GB", "IE", "CA", "AU", "NZ", "IN", "ZA", "SG", "MY", "PH", "HK", "NG", "KE", "AE"}
_NATIONAL = {
    "brands/amenity/bank",
    "brands/amenity/fuel",
    "brands/office/insurance",
    "brands/office/telecommunication",
    "brands/shop/department_store",
    "brands/shop/doityourself",
    "brands/shop/electronics",
    "brands/shop/supermarket",
    "brands/shop/telecommunication",
    "operators/amenity/post_office",
    "operators/power/line",
    "operators/power/plant",
    "operators/route/railway",
}


def _country(item: dict[str, Any]) -> str:
    """The one country where it trades, if there is only one."""
    places = {
        str(place).partition("-")[0].removesuffix(".geojson") for place in item["locationSet"]["include"]
    }
    code = places.pop().upper() if len(places) == 1 else ""
    return {"FX": "FR", "UK": "GB", "EU": "", "CONUS": "US"}.get(code, code if len(code) == 2 else "")


def map_brands(package: Path, vocabulary: Vocabulary) -> Iterator[Company]:
    """Entries that Wikidata describes as businesses, and that have a name in Latin script."""
    categories = json.loads((package / "dist/json/nsi.min.json").read_bytes())["nsi"]
    entities = json.loads((package / "dist/wikidata/wikidata.min.json").read_bytes())["wikidata"]
    for category, sector in read_crosswalk("map-categories.tsv").items():
        role = "brand" if category.startswith("brands/") else "operator"
        for item in categories[category]["items"]:
            tags = item["tags"]
            entity = tags.get(f"{role}:wikidata")
            description = entities.get(entity, {}).get("description", "").lower()
            name = without_legal_form(tags.get(f"{role}:en") or tags.get(role, ""))
            if not _BUSINESS.search(description) or _NOT_A_FIRM.search(f"{name.lower()} {description}"):
                continue
            if not is_latin(name) or name[:1].islower() or vocabulary.is_ordinary(name):
                continue
            country = _country(item)
            if country in _ENGLISH_NEWS or (category in _NATIONAL and not vocabulary.is_ambiguous(name)):
                yield Company(
                    name=name, country=country, sectors=[sector], identifiers=[f"wikidata={entity}"]
                )
