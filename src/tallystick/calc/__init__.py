"""A calculator that prints only digits it has proved. It works without the rest of Tallystick."""

from tallystick.calc.calculation import Calculation, calculate, operands
from tallystick.calc.errors import CalcError

__all__ = ["CalcError", "Calculation", "calculate", "operands"]
