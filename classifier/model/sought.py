"""The class that matters most: the one that a two-class study calls positive, and that pages open on."""

import re

from classifier.model.study import Study

_ORDINARY = re.compile(
    r"(no|not|non|normal|healthy|good|sound|intact|benign|negative|neg|false|ok|okay|pass|clean|clear|safe|absent|"
    r"genuine|legitimate|ham|control|none|other|0)\b",
    re.IGNORECASE,
)


def sought(study: Study) -> str:
    """The one so marked. Else one not named like "No disease", in a demand, dearest to miss, or rarest."""
    wanted = study.requirements
    alarming = [*wanted.greatest_false_alarm, *wanted.least_detection]
    return max(
        study.classes,
        key=lambda each: (
            each.matters,
            not _ORDINARY.match(each.name),
            alarming.count(each.name),
            each.miss_cost,
            -each.prior,
        ),
    ).name
