"""The reproduction of the paper on score function gradient estimation (SFGE), by Silvestri et al. (2023)."""

from core.papers.paper import Paper
from core.papers.sfge.cells import FIGURES, TABLES, cells
from core.papers.sfge.experiments import FULL, QUICK, suite
from core.papers.sfge.findings import conclusions, findings

PAPER = Paper(
    name="sfge",
    title="Score function gradient estimation",
    citation=(
        "Silvestri, Berden, Mandi, Mahmutoğulları, Mulamba, De Filippo, Guns and Lombardi, Score Function "
        "Gradient Estimation to Widen the Applicability of Decision-focused Learning. Differentiable Almost "
        "Everything Workshop, ICML 2023."
    ),
    notes=(
        "The data is simulated from the paper's formulas, with our own random draws. A cell is the mean ± sd "
        f"over {FULL.data_sets} data sets of {FULL.instances:,} instances, split 80/10/10.",
        "The paper gives no capacity for the knapsack. Ours is a quarter of each instance's total true weight. "
        "The solver knows it, and the predictor does not.",
        "On set cover, the paper's PFL is our mle. As in the authors' code, the demand's rate is not divided by "
        "3.5⁵, so demands are in the hundreds. Our sets are somewhat sparser than theirs, so compare each "
        "method with its own baseline too.",
        "The paper's SFGE figures stand beside both our default and the authors' recipe. That recipe runs in "
        "our training loop, on standardised targets, from random weights.",
        "The paper finds that on set cover 5 x 25 at penalty 10, SAA with 100 scenarios does not match SFGE and "
        "takes over ten times as long, and in its appendix that SAA can win at over 50 times the cost. It plots "
        "these figures without numbers, so none stands beside ours.",
        "The rows called saa are the paper's version, with one bell curve per unknown. On set cover our default, "
        "calibrated SAA stands beside it. It solves the same model, so only its regret is shown.",
        f"SAA on the knapsack is slow, so it has the first data set alone and {FULL.time_limit:g} seconds per "
        "solve. HiGHS often stops at that limit, so its runtime there is a lower bound.",
    ),
    reduced=(
        f"A quick run has {QUICK.data_sets} data sets of {QUICK.instances} instances, and gives SAA on the "
        f"knapsack {QUICK.time_limit:g} seconds per solve."
    ),
    tables=TABLES,
    suite=suite,
    seconds=(1_040, 280),
    cells=cells,
    findings=findings,
    conclusions=conclusions,
    terms=(
        "Knapsack 50 chooses among 50 items of unknown weight. Set cover 5 x 25 buys from 25 bundles to meet "
        "an unknown demand for 5 products.",
        "A decision is infeasible if it breaks a limit once the true numbers are known. It is then corrected, "
        "and the penalty says how costly that is. Infeasibility is the share of such decisions.",
        "Regret is how much worse a decision turns out than the best one in hindsight, and post-hoc regret "
        "includes the penalty. Relative regret divides it by that best value, so 0.1 means 10% worse.",
        "MSE is the mean squared error of the predictions. An epoch is one pass over the training data.",
        "A scenario is one possible future. SAA draws several, and makes the decision that is best on average.",
        "HiGHS is a general-purpose solver. The fastest path uses dflboard's own solvers where it can.",
    ),
    figures=FIGURES,
)
