import numpy as np

from core.rows.encoding import Encoder, Input


def test_every_row_of_a_long_table_is_standardised_and_flagged():
    rng = np.random.default_rng(0)
    values = rng.normal(5, 2, 10_001)
    values[::7] = np.nan
    rows = rng.permutation(len(values))
    inputs = [Input("x", values)]
    numbers, _ = Encoder.fit(inputs, rows).encode(inputs, rows)
    expected = np.nan_to_num((values - np.nanmean(values)) / np.nanstd(values))
    np.testing.assert_allclose(numbers, np.column_stack([expected, np.isnan(values)])[rows], atol=1e-12)
