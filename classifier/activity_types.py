"""The types of activity, the roles that companies play in each, and how far one has gone."""

from typing import Literal, get_args

ActivityStatus = Literal["possible", "announced", "abandoned"]

#: Each type with its roles.
ACTIVITY_TYPES: dict[str, tuple[str, ...]] = {
    "acquisition": ("buyer", "target", "seller"),
    "merger": ("subject",),
    "ownership": ("subject", "investor"),
    "investment": ("subject", "investor"),
    "contract": ("supplier", "customer"),
    "partnership": ("subject",),
    "product-launch": ("subject",),
    "approval": ("subject",),
    "appointment": ("subject",),
    "earnings": ("subject",),
    "profit-warning": ("subject",),
    "rating": ("subject",),
    "layoff": ("subject",),
    "closure": ("subject",),
    "bankruptcy": ("subject",),
    "recall": ("subject",),
    "strike": ("subject",),
    "lawsuit": ("claimant", "defendant"),
    "investigation": ("subject",),
    "cyber-attack": ("subject",),
}
ROLES = tuple(dict.fromkeys(role for roles in ACTIVITY_TYPES.values() for role in roles))
STATUSES: tuple[ActivityStatus, ...] = get_args(ActivityStatus)
