"""Models: import a graph, train on it, and see how each model does beside its baseline."""

from linklens.app.ui.models import comparing, importing, library, training, updating
from linklens.app.ui.widgets import pickers, text, url
from linklens.engine.api.workspace import is_read_only

VIEWS = {"checkpoints": ("Overview", library.tab), "compare": ("Compare", comparing.tab)}
if not is_read_only():
    VIEWS |= {
        "import": ("Import a graph", importing.tab),
        "train": ("Train", training.tab),
        "update": ("Update", updating.tab),
    }

LEAD = "A model is what LinkLens has learned from your data. Every answer comes from one."
IMPORT = "Say what you want, upload your data, and check what was read. One button then leads to the answers."

text.title("Models", IMPORT if url.get("view") == "import" and "import" in VIEWS else LEAD)
view, place = pickers.tab({name: title for name, (title, _) in VIEWS.items()})
with place:
    VIEWS[view][1]()
