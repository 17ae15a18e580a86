"""The reproduction of Sanket Shah's talk on locally optimized decision losses (LODL)."""

from core.papers.lodl.cells import FIGURES, TABLES, cells
from core.papers.lodl.experiments import suite
from core.papers.lodl.findings import conclusions, findings
from core.papers.paper import Paper

PAPER = Paper(
    name="lodl",
    title="Locally optimized decision losses",
    citation=(
        "Sanket Shah, Decision-Focused Learning without Decision-Making: Learning Locally Optimized Decision "
        "Losses. A talk on work with Kai Wang, Bryan Wilder, Andrew Perrault and Milind Tambe (NeurIPS 2022)."
    ),
    notes=(
        "The talk's click data and stock prices are not available, so both are simulated. On advertising and "
        "portfolio, compare the order of the methods and not the digits.",
        "Advertising has sparse, skewed click rates, which average 0.017. As with the command in the authors' README, "
        "a site's ten features are a random linear map of its rates, with no noise.",
        "On advertising the talk's methods train as in the authors' code: 500 hidden units, a final ReLU on the rates "
        "as they are, and up to 5,000 full-batch steps with a patience of 100. Our inputs have a deviation of 1, and "
        "theirs about 0.6. They also clip each sample to the range 0 to 1 before fitting a loss, and we do not.",
        "Noisy advertising has rates that average 0.057, and ten columns of noise in the features. Its network is "
        "our usual one of the same size, which predicts standardised rates with no final ReLU.",
        "The market has 50 stocks and 200, 200 and 400 days for training, validation and test. Its predictor is "
        "linear, on six summaries of each stock's recent returns.",
        "Every seed has its own data set: five for each of the talk's domains, and ten for noisy advertising. So "
        "our deviations include that of the data. Results 2 and 3 have only three data sets.",
        "The rows named after a family follow the talk: 5,000 samples (but 1,000 on portfolio), all perturbed, "
        "and training from random weights. On the cubic they and dfl start from least squares, which "
        "slopes the wrong way, so that no loss succeeds by a lucky start.",
        "The noise is one deviation of the targets, except on the cubic: there it is 1 in the benefits' own units, "
        "which is 0.65 deviations.",
        "Our default is directed_weighted_mse on 500 samples. It starts from the fit to squared error and averages "
        "the weights over recent steps. On advertising it has our network.",
        "dfl and lodl keep the epoch of least validation regret, which may be their start. The authors keep that of "
        "least validation loss. pfl is least squares, or a network with averaged weights that stops on validation "
        "error.",
        "The talk does not say how its losses are fitted. Ours use non-negative least squares for the weighted "
        "families and conjugate gradients with a ridge for the quadratic ones. nn has one hidden layer of 32 units.",
        "On advertising, dfl differentiates an entropy-regularised ascent on the multilinear relaxation.",
    ),
    reduced=(
        "A quick run has one to three data sets per domain. Except on advertising itself, it takes at most 1,000 "
        "samples."
    ),
    tables=TABLES,
    suite=suite,
    seconds=(1_170, 380),
    cells=cells,
    findings=findings,
    conclusions=conclusions,
    terms=(
        "A domain is a problem. Cubic picks the best of 50 options, advertising chooses two of five sites, and "
        "portfolio spreads money over 50 stocks.",
        "Decision quality is 0 for deciding on random predictions, and 1 for deciding on the true numbers.",
        "A loss scores a prediction's errors during training. LODL learns its loss from samples: made-up "
        "predictions near the truth, each with the quality of the decision that it leads to.",
        "A family is the shape of that loss. Weighted MSE gives each squared error its own weight, quadratic "
        "also weighs pairs of errors, and nn is a small neural network. A directed family tells too high from "
        "too low.",
        "The sampler adds random (Gaussian) noise to one, two or all of the true numbers, or to a model's "
        "predictions. Such numbers are called perturbed.",
        "PFL trains for accuracy and then decides, so it is also called two-stage. DFL trains through a "
        "relaxation, which is a smoothed version of the decision.",
    ),
    figures=FIGURES,
)
