"""Newton steps for wide or sparse X."""

import numpy as np

from ...._runtime.types import BoolArray, FloatArray, IntArray, Matrix
from .duels import LABELS, Duels
from .method import Derivatives, Newton, Point

_MAX_INNER_STEPS = 60


class KernelNewton(Newton):
    """For wide or sparse X: it holds dual coefficients, w being their sum of rows.

    Steps come from conjugate gradients, with the intercepts eliminated.
    """

    def _zeros(self) -> FloatArray:
        return np.zeros_like(self.costs)

    def _dot(self, a: Point, b: Point) -> FloatArray:
        balance = self.duels.totals(a.weights, signed=True)
        return self.duels.dots(a.weights, b.margins) - b.intercepts * balance

    def _spread(self, values: FloatArray) -> FloatArray:
        return self.duels.table(values[:, None])

    def _take(
        self, weights: FloatArray, before: Duels, columns: IntArray
    ) -> FloatArray:
        return self.duels.recut(weights, before, columns)

    def _coefficients(self, weights: FloatArray) -> Matrix:
        return self.duels.coefficients(weights)

    def _direction(
        self, point: Point, at: Derivatives, negligible: FloatArray
    ) -> tuple[Point, BoolArray]:
        duels = self.duels
        residual, b_gradient, b_inverse_curvature = self._descent(point, at)
        weights, is_exact = self._conjugate_gradients(
            residual, at.curvatures, b_inverse_curvature, negligible
        )
        products = duels.kernel_product(weights)
        intercepts = -b_inverse_curvature * (
            b_gradient + duels.dots(at.curvatures, products, signed=True)
        )
        return Point(weights, intercepts, products + self._shifts(intercepts)), is_exact

    def _descent(self, point: Point, at: Derivatives) -> tuple[FloatArray, ...]:
        """Minus the gradient in w once b has followed, and the two derivatives in b."""
        duels, (_, has_intercept, penalty, _) = self.duels, self.objective
        b_gradient = duels.totals(at.slopes, signed=True) + penalty * point.intercepts
        b_inverse_curvature = has_intercept / (
            duels.totals(at.curvatures) + penalty + 1e-30
        )
        residual = (
            at.curvatures * self._shifts(b_gradient * b_inverse_curvature)
            - point.weights
            - at.slopes
        )
        return residual, b_gradient, b_inverse_curvature

    def _confirms(self, point: Point, negligible: FloatArray) -> BoolArray:
        # From scratch and in double precision, since a large offset can fool the steps.
        margins = self.duels.kernel_product(point.weights) + self._shifts(
            point.intercepts
        )
        residual, b_gradient, b_inverse_curvature = self._descent(
            point, self._derivatives(margins)
        )
        squares = np.abs(self.duels.dots(residual, self.duels.kernel_product(residual)))
        return squares + b_gradient**2 * b_inverse_curvature <= 10 * negligible

    def _shifts(self, intercepts: FloatArray) -> FloatArray:
        return self.duels.table(intercepts[:, None] * LABELS)

    def _conjugate_gradients(
        self,
        residual: FloatArray,
        curvatures: FloatArray,
        b_inverse_curvature: FloatArray,
        negligible: FloatArray,
    ) -> tuple[FloatArray, BoolArray]:
        """Solve for the step. Vectors are dual, so inner products need the kernel."""
        duels = self.duels
        # Single precision is faster, and the next Newton step corrects its errors.
        residual, curvatures, b_inverse_curvature = (
            a.astype(np.float32) for a in (residual, curvatures, b_inverse_curvature)
        )
        products = duels.kernel_product(residual)
        squares = duels.dots(residual, products)
        target = np.maximum(1e-2 * squares, 1e-2 * negligible)
        step, path, path_products = np.zeros_like(residual), residual.copy(), products
        for _ in range(_MAX_INNER_STEPS):
            coupling = duels.dots(curvatures, path_products, signed=True)
            hessian_product = path_products - self._shifts(
                b_inverse_curvature * coupling
            )
            hessian_product *= curvatures
            hessian_product += path
            lengths = self._spread(
                _ratio(squares, duels.dots(hessian_product, path_products))
            )
            step += lengths * path
            residual -= lengths * hessian_product
            products = duels.kernel_product(residual)
            before, squares = squares, duels.dots(residual, products)
            # A few slow duels can catch up in the next Newton step.
            if np.mean(squares <= target) >= 0.9:
                break
            beta = self._spread(_ratio(squares, before))
            path *= beta
            path += residual
            path_products = products + beta * path_products
        # The squared gradient that is left bounds what is still to gain.
        return step.astype(np.float64), np.abs(squares) <= 0.1 * negligible


def _ratio(top: FloatArray, bottom: FloatArray) -> FloatArray:
    return np.divide(top, bottom, np.zeros_like(top), where=(bottom > 0) & (top > 0))
