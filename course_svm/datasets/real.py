"""Real data that scikit-learn bundles, so that nothing is downloaded. Each loader returns X, y."""

import numpy as np

_SPECIES = ("setosa", "versicolor", "virginica")


def iris(negative: str = "setosa", positive: str = "versicolor") -> tuple[np.ndarray, np.ndarray]:
    """100 flowers of two species, labelled −1 and +1 (Anderson; Fisher 1936).

    The columns are sepal length, sepal width, petal length and petal width, in cm.
    """
    if negative == positive or not {negative, positive} <= set(_SPECIES):
        raise ValueError(f"name two different species among {', '.join(_SPECIES)}")
    X, species = _bundled("iris")
    is_negative, is_positive = (species == _SPECIES.index(name) for name in (negative, positive))
    chosen = is_negative | is_positive
    return X[chosen], np.where(is_positive[chosen], 1.0, -1.0)


def breast_cancer() -> tuple[np.ndarray, np.ndarray]:
    """569 tumours × 30 measurements; +1 is malignant (Wolberg, Street and Mangasarian 1995)."""
    X, benign = _bundled("breast_cancer")
    return X, 1.0 - 2 * benign


def digits() -> tuple[np.ndarray, np.ndarray]:
    """1,797 images of 8 × 8 pixels in [0, 1], and their digits (Alpaydin and Kaynak 1998)."""
    X, y = _bundled("digits")
    return X / 16, y


def wine() -> tuple[np.ndarray, np.ndarray]:
    """178 wines × 13 chemical measurements, and their cultivars 0, 1 and 2 (Forina et al.)."""
    return _bundled("wine")


def diabetes() -> tuple[np.ndarray, np.ndarray]:
    """442 patients × 10 measurements, and their disease a year on (Efron et al. 2004)."""
    return _bundled("diabetes")


def split(
    X: np.ndarray, y: np.ndarray, *, test: float = 0.3, seed: int = 0, standardize: bool = False
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Shuffle into X_train, X_test, y_train, y_test, with the share `test` held out.

    `standardize` gives each feature mean 0 and variance 1 on the training rows.
    """
    from sklearn.model_selection import train_test_split
    from sklearn.preprocessing import StandardScaler

    X_train, X_test, y_train, y_test = train_test_split(X, y, test_size=test, random_state=seed)
    if standardize:
        scale = StandardScaler().fit(X_train).transform
        X_train, X_test = scale(X_train), scale(X_test)
    return X_train, X_test, y_train, y_test


def _bundled(name: str) -> tuple[np.ndarray, np.ndarray]:
    import sklearn.datasets

    return getattr(sklearn.datasets, f"load_{name}")(return_X_y=True)
