import numpy as np
import pytest
from trees import expected_values, random_features, random_model

from dtree_cli.model.routing import answer


@pytest.mark.parametrize("kind", [{}, {"spread": True}, {"oblique": True}, {"regression": True}])
@pytest.mark.parametrize("seed", range(5))
def test_answers_equal_a_recursive_walk(seed, kind):
    model = random_model(seed, n_splits=15, **kind)
    features = random_features(np.random.default_rng(seed), 200)
    expected = [expected_values(model.tree, row) for row in features.T]
    np.testing.assert_allclose(answer(model, features).values, expected)
