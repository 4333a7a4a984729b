from classifier.taxonomy import Sector, Taxonomy


def taxonomy_of(labels):
    """A label written `parent.child` is level II and implies its parent."""
    ids = sorted({id for label in labels for id in (label, label.partition(".")[0])})
    return Taxonomy(tuple(Sector(id, id.rpartition(".")[2], id.rpartition(".")[0] or None) for id in ids))
