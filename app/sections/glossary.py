"""The field's terms that the Study page and the New study form use, in plain words."""

import streamlit as st

TERMS = {
    "Baseline": "The method that the others are compared with: the study's first, such as what you do today.",
    "Best in hindsight": "The decision that you would have made if you had known the true numbers.",
    "Decision": "One choice as a whole, such as a day's orders or one call list. Also called an instance.",
    "Epoch": "One pass over the training data.",
    "Fold": "One of several blocks of the data that take turns as the test, so that more decisions are tested.",
    "Loss": "The score that training tries to lower, such as the squared error of the predictions.",
    "Method": "A way to train the predictor. Its abbreviation, such as PFL, is its name in the research papers.",
    "Predictor": "The model that turns what you know into a prediction of what you do not.",
    "Quantile": "The value that a given share of the values lie below.",
    "Regret": "How far a decision fell short of the best in hindsight. With 0, nothing could have done better.",
    "Run": "One method, trained and tested once.",
    "Scenario": "One possible future, drawn at random around the prediction.",
    "Seed": "The number that fixes the chance in training. Several seeds show how much of a result is luck.",
    "Solve": "Working out the best decision for one set of numbers. The program that does it is the solver.",
    "Standard deviation (±)": "How far values typically lie from their mean. In the results, from seed to seed.",
    "Step": "One adjustment of the predictor, along the gradient: the direction in which the loss falls.",
    "Target": "A number that is unknown when you decide, and is therefore predicted. Also called an outcome.",
    "Training, validation and test data": "Methods learn from the first part, the second picks among them, "
    "and the third is kept aside to measure them fairly.",
    "Trial": "An experiment in which chance decided who was treated, so that the benefit can be estimated.",
    "Tuning": "Trying several values of a method's options, and keeping the best on the validation data.",
}


def show() -> None:
    with st.expander("What the words on this page mean", type="compact", icon=":material/help:"):
        st.markdown("\n".join(f"- **{term}.** {meaning}" for term, meaning in TERMS.items()))
