"""The models that turn inputs into predictions: linear, a neural network and boosted trees.

A `Predictor` is a kind of model with its options, as in `predictor = { name = "mlp", hidden = [64] }`. Training one
gives a `Model`. A method supplies the loss's gradient, and this package has the descent and the early stopping.
"""
