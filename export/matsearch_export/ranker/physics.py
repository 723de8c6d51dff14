"""The five properties from three that hardly depend on each other: |S|, weighted mobility and lattice κ.

Doping moves |S| and leaves the other two, so the same three also give a host's best zT.
"""

import math

import torch
from torch import Tensor

THERMAL_SEEBECK = 86.17  # µV/K: k/e


def log_conductivity_per_mobility(seebeck: Tensor, temperature: Tensor) -> Tensor:
    """ln(σ / µw), with σ in S/cm and µw in cm²/V/s (Snyder et al., Adv. Mater. 32, 2001537, equation 3)."""
    s = (seebeck / THERMAL_SEEBECK).clamp(max=40)
    blend = torch.sigmoid(5 * (s - 1))
    return (
        math.log(1000 / 331)
        + 1.5 * (temperature / 300).log()
        - ((s - 2).exp() * blend + 3 / math.pi**2 * s * (1 - blend)).log()
    )


def electronic_conductivity(seebeck: Tensor, sigma: Tensor, temperature: Tensor) -> Tensor:
    """W/m/K, by Wiedemann and Franz with the Lorenz number of Kim et al., APL Mater. 3, 041506."""
    return (1.5 + (-seebeck / 116).exp()) * 1e-6 * sigma * temperature


def derive(causes: Tensor, temperature: Tensor) -> Tensor:
    """From the three's logarithms, (..., 3), to (..., 5) in the order and units of `PROPERTIES`, with |S| for S."""
    log_seebeck, log_mobility, log_lattice = causes.unbind(-1)
    seebeck = log_seebeck.exp()
    sigma = (log_mobility + log_conductivity_per_mobility(seebeck, temperature)).exp()
    kappa = log_lattice.exp() + electronic_conductivity(seebeck, sigma, temperature)
    power = seebeck**2 * sigma * 1e-6
    return torch.stack([seebeck, sigma, kappa, power, power * 1e-4 * temperature / kappa], dim=-1)


def best_log_seebeck(log_mobility: Tensor, log_lattice: Tensor, temperature: Tensor) -> Tensor:
    """Where zT peaks. It depends only on the quality factor, µw T^2.5 / κL, so it is read off a fitted curve."""
    quality = (log_mobility - log_lattice + 2.5 * (temperature / 300).log()).clamp(_LEAST, _MOST)
    best = torch.zeros_like(quality)
    for coefficient in _CURVE:
        best = best * quality + coefficient
    return best


def _fit_curve() -> list[float]:
    quality = torch.linspace(_LEAST, _MOST, 100, dtype=torch.float64)[:, None]
    dopings = torch.linspace(math.log(100), math.log(600), 2000, dtype=torch.float64)
    zt = derive(torch.stack(torch.broadcast_tensors(dopings, quality, 0 * quality), dim=-1), torch.tensor(300.0))[
        ..., -1
    ]
    powers = quality ** torch.arange(5, -1, -1)
    return list(torch.linalg.lstsq(powers, dopings[zt.argmax(dim=1), None]).solution[:, 0].tolist())


_LEAST, _MOST = 1.0, 9.0
_CURVE = _fit_curve()
