"""The talk's figures, each a mean and a deviation of normalised decision quality unless it says otherwise."""

Figure = tuple[float, float]

DOMAINS = ("cubic", "advertising", "portfolio")
MAIN: dict[str, tuple[Figure, ...]] = {
    "pfl": ((-0.953, 0.000), (0.476, 0.147), (0.320, 0.015)),
    "dfl": ((0.828, 0.383), (0.854, 0.100), (0.348, 0.015)),
    "nn": ((0.962, 0.000), (0.814, 0.137), (-0.105, 0.084)),
    "weighted_mse": ((-0.934, 0.060), (0.576, 0.151), (0.308, 0.018)),
    "directed_weighted_mse": ((0.962, 0.000), (0.533, 0.137), (0.322, 0.015)),
    "quadratic": ((-0.752, 0.377), (0.931, 0.040), (0.272, 0.020)),
    "directed_quadratic": ((0.962, 0.000), (0.910, 0.043), (0.325, 0.014)),
}

SAMPLERS = ("one", "two", "all")
BY_SAMPLER: dict[str, tuple[Figure, ...]] = {
    "nn": ((0.855, 0.121), (0.888, 0.086), (0.802, 0.159)),
    "weighted_mse": ((0.496, 0.138), (0.533, 0.139), (0.576, 0.151)),
    "directed_weighted_mse": ((0.470, 0.150), (0.533, 0.160), (0.500, 0.130)),
    "quadratic": ((0.773, 0.250), (0.877, 0.097), (0.918, 0.048)),
    "directed_quadratic": ((0.770, 0.187), (0.842, 0.109), (0.845, 0.080)),
}

SAMPLES = (50, 500, 5_000)
BY_SAMPLES: dict[str, tuple[Figure, ...]] = {
    "nn": ((0.805, 0.134), (0.802, 0.159), (0.814, 0.137)),
    "weighted_mse": ((0.496, 0.138), (0.496, 0.139), (0.533, 0.137)),
    "directed_weighted_mse": ((0.477, 0.147), (0.533, 0.159), (0.533, 0.149)),
    "quadratic": ((0.677, 0.173), (0.918, 0.048), (0.931, 0.040)),
    "directed_quadratic": ((0.594, 0.134), (0.845, 0.081), (0.910, 0.043)),
}

FIT_METRICS = ("gaussian_error", "empirical_error", "decision_quality")
FIT: dict[str, tuple[Figure, ...]] = {
    "nn": ((0.0094, 0.0006), (0.0222, 0.0173), (0.802, 0.159)),
    "weighted_mse": ((0.0104, 0.0000), (0.0448, 0.0171), (0.576, 0.151)),
    "directed_weighted_mse": ((0.0092, 0.0000), (0.0558, 0.0164), (0.500, 0.130)),
    "quadratic": ((0.0096, 0.0000), (0.0086, 0.0052), (0.918, 0.048)),
    "directed_quadratic": ((0.0106, 0.0000), (0.0191, 0.0079), (0.845, 0.080)),
}

FAMILIES = tuple(FIT)
