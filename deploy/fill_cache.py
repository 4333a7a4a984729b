"""Compile the starter model and fetch spaCy's pipeline, for a machine that will have no network."""

from classifier.companies.spacy_pipeline import load_pipeline
from classifier.starter.cache import starter_model
from stream.models.pipelines import fetch_pipeline
from stream.settings import load_settings

if __name__ == "__main__":
    settings = load_settings()
    print(f"starter model {starter_model().version}")
    for name in {settings.rebuild_spacy, settings.worker_spacy or "none"} - {"none"}:
        fetch_pipeline(name)
        print(f"spaCy pipeline {name} {load_pipeline(name).meta['version']}")
