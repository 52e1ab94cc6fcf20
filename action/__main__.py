"""The steps of action.yml: `python -P action measure` and `python -P action comment`."""

import sys

from commenting import comment
from measuring import measure

from pretok_bench.display import printable
from pretok_bench.errors import PretokError

try:
    {"measure": measure, "comment": comment}[sys.argv[1]]()
except (PretokError, OSError) as error:
    print(f"pretok-bench: {printable(str(error))}", file=sys.stderr)
    sys.exit(2)
