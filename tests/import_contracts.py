"""A kind of contract for import-linter, which `pyproject.toml` names."""

from graphlib import CycleError, TopologicalSorter
from typing import Any

from grimp import ImportGraph
from importlinter import Contract, ContractCheck, fields, output


class AcyclicModules(Contract):
    """No module imports itself by way of others. `acyclic_siblings` misses a circle through a package's `__init__`."""

    packages = fields.ListField(subfield=fields.StringField())

    def check(self, graph: ImportGraph, verbose: bool, **_options: Any) -> ContractCheck:
        modules = [module for module in graph.modules if module.partition(".")[0] in self.packages]
        try:
            TopologicalSorter({module: graph.find_modules_directly_imported_by(module) for module in modules}).prepare()
        except CycleError as error:
            return ContractCheck(kept=False, metadata={"circle": error.args[1][::-1]})
        return ContractCheck(kept=True)

    def render_broken_contract(self, check: ContractCheck) -> None:
        output.print_error(" -> ".join(check.metadata["circle"]))
