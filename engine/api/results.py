"""The plain types and constants that the API's calls take and give, beside those in `engine.__all__`."""

from ..checkpoint.measurements import Mistake, Validation
from ..checkpoint.summary import MODELS, Summary
from ..completion.candidates import ANY_TYPE
from ..completion.ensemble import KNOWN
from ..explanation.result import (
    AttentionTest,
    ComparedField,
    Decisive,
    Edge,
    NeighbourPair,
    Opened,
    Path,
    Side,
    TwoHopEdge,
)
from ..explanation.subgraph import paths_shown
from ..graph.decision import Decision, FactIds, Verdict
from ..graph.graph import Fact
from ..graph.vocabulary import Vocabulary
from ..io.dataset import DegreeBand, Entity, Suitability
from ..io.delimited import SEPARATORS
from ..io.fact_columns import NO_COLUMN, NO_RELATION, PARTS
from ..io.formats import RDF, TABLES
from ..io.preview import Preview, Purpose
from ..io.reader import ColumnRole
from ..io.sources import Reading, RoleName, Source, Sources
from ..jobs.inputs import Order
from ..predictor import COMBINED, PATHNET
from ..results import CheckedFact, Completion, Match
from ..review.audit import Audit, Finding
from ..review.card import Agreement, Card, CardCandidate, CompetingClaim
from ..review.facts import FactCard
from ..review.history import History
from ..review.importing import Imported, Refused
from ..review.rescoring import ACCEPTED, IN_BULK, NO_COUNTERPART, OPEN, SEED, STATUSES, UNSURE
from ..review.writing import FORMATS, Exported
from ..store.copy_to_postgres import Moved
from ..store.graphs import ImportedGraph
from ..store.log_state import Standing, Step
from ..store.relation_log import SavedRelation
from ..store.workspace import NAME_LENGTH, Upload
