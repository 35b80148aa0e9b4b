"""The public Python names as text.

It is read from the source, so that it is the same on every Python, compiled or not, and with or without the extras.
"""

import ast
import copy
import functools
import importlib
from pathlib import Path

ROOT = Path(__file__).parents[2]
FOLDERS = {
    "hustings": "engine",
    "hustings_api": "proto",
    "hustings_bots": "bots",
    "hustings_tournament": "tournament",
    "hustings_service": "service",
}
PUBLIC_MODULES = (
    "hustings",
    "hustings.election",
    "hustings.learning",
    "hustings.learning.gymnasium",
    "hustings.learning.openspiel",
    "hustings.learning.pettingzoo",
    "hustings.london",
    "hustings.networks",
    "hustings.testing",
    "hustings_api",
    "hustings_bots",
    "hustings_service",
    "hustings_tournament",
)
PRIVATE_MEMBERS = {
    "Conduct": {"after"},
    "Edition": {"json", "open", "read", "source"},
    "ElectionView": {"task"},
    "Game": {"check_seat", "features", "pieces", "sampler"},
    "LondonView": {"task"},
    "Network": {"__init__", "is_compiled"},
    "Pairs": {"between"},
    "Position": {"playout"},
    "Report": {"logs", "rulings", "state", "tournament"},
    "Standings": {"knows_faults", "small"},
    "State": {"__init__"},
}
"""These have no underscore, since other parts of Hustings use them, but are promised to nobody."""
PRIVATE_TYPES = {"CompiledEncoding", "_Observer"}


def path_of(module):
    top = module.partition(".")[0]
    if top not in FOLDERS:
        return None
    stem = ROOT.joinpath(FOLDERS[top], *module.split("."))
    return next((path for path in (stem / "__init__.py", stem.with_suffix(".py")) if path.exists()), None)


def exported(module):
    return ast.literal_eval(_names_in(module)["__all__"].value)


def describe():
    lines, public = [], {_find(module, name)[1] for module in PUBLIC_MODULES for name in exported(module)}
    writer = _Writer(public)
    for module in PUBLIC_MODULES:
        lines += [f"# {module}", ""]
        for name in sorted(exported(module)):
            home, node = _find(module, name)
            lines += [f"module {name}"] if node is None else writer.definition(home, name, node)
        lines.append("")
    others = []
    while writer.met:
        home, node = writer.met.pop()
        others.append(writer.definition(home, node.name, node))
    lines += ["# Classes that the above hand out. Their members are public, but not their names or constructors.", ""]
    return lines + [line for definition in sorted(others) for line in definition]


@functools.cache
def _names_in(module):
    """Each name at a module's top, with the statement that binds it."""
    statements, names = list(ast.parse(path_of(module).read_text(encoding="utf-8")).body), {}
    for node in statements:
        if isinstance(node, ast.If | ast.Try):
            statements += node.body
        elif isinstance(node, ast.ImportFrom):
            names |= {alias.asname or alias.name: (node.module, alias.name) for alias in node.names}
        elif name := _name_of(node):
            names[name] = node
    return names


def _name_of(node):
    match node:
        case ast.ClassDef(name=name) | ast.FunctionDef(name=name) | ast.AsyncFunctionDef(name=name):
            return name
        case ast.AnnAssign(target=ast.Name(id=name)) | ast.Assign(targets=[ast.Name(id=name)]):
            return name
    return None


def _find(module, name):
    """The module and statement that define a name; no statement for a module, or for what is not this project's."""
    found = _names_in(module).get(name) if path_of(module) else None
    if isinstance(found, tuple):
        return (module, None) if found[0] == module else _find(*found)
    return module, found


def _members(node):
    """A class's methods and fields by name, and `None` for each attribute that only its constructor sets."""
    members = {name: child for child in node.body if (name := _name_of(child))}
    for child in ast.walk(members.get("__init__", ast.Pass())):
        match child:
            case ast.Attribute(value=ast.Name(id="self"), ctx=ast.Store()):
                members.setdefault(child.attr, None)
    return members


def _parameters(node):
    return [it.arg for it in ast.walk(node.args) if isinstance(it, ast.arg)] if hasattr(node, "args") else None


class _Writer:
    def __init__(self, public):
        self._public, self._seen = public, set(public)
        self.met = []
        """Classes that were named in a signature and are not public, which are still to be written."""

    def definition(self, module, name, node):
        if not isinstance(node, ast.ClassDef):
            return [self._member(module, name, node)]
        bases = [self._type(module, base) for base in node.bases]
        if any("kw_only" in ast.unparse(decorator) for decorator in node.decorator_list):
            bases.append("kw_only")
        lines = [f"class {name}({', '.join(bases)})" if bases else f"class {name}"]
        parents = [_find(module, base.partition("[")[0])[1] for base in bases]
        parents = [parent for parent in parents if isinstance(parent, ast.ClassDef)]
        inherited = {key: member for parent in parents for key, member in _members(parent).items()}
        hidden = {key for each in (node, *parents) for key in PRIVATE_MEMBERS.get(each.name, ())}
        for key, member in _members(node).items():
            is_special = key in ("__getitem__", "__iter__", "__len__") or (key == "__init__" and node in self._public)
            is_repeated = key in inherited and _parameters(member) == _parameters(inherited[key])
            if (is_special or not key.startswith("_")) and key not in hidden and not is_repeated:
                lines.append(f"    {self._member(module, key, member)}")
        return lines

    def _member(self, module, name, node):
        match node:
            case ast.FunctionDef() | ast.AsyncFunctionDef():
                return self._function(module, node)
            case ast.AnnAssign(annotation=ast.Name(id="TypeAlias")):
                return f"type {name} = {self._type(module, node.value)}"
            case ast.AnnAssign():
                default = self._field_default(module, node.value)
                return f"{name}: {self._type(module, node.annotation)}{f' = {default}' if default else ''}"
            case ast.Assign(value=ast.Constant(value=value)):
                return f"{name} = {value!r}"
        return name

    def _function(self, module, node):
        marks = {ast.unparse(decorator) for decorator in node.decorator_list}
        returns = self._type(module, node.returns)
        if marks & {"property", "cached_property"}:
            return f"{node.name}: {returns}{'  # abstract' if 'abstractmethod' in marks else ''}"
        arguments = copy.deepcopy(node.args)
        for argument in ast.walk(arguments):
            if isinstance(argument, ast.arg) and argument.annotation:
                argument.annotation = ast.Name(self._type(module, argument.annotation))
        for defaults in (arguments.defaults, arguments.kw_defaults):
            defaults[:] = [default and ast.Name(self._default(module, default)) for default in defaults]
        prefix = "async " if isinstance(node, ast.AsyncFunctionDef) else ""
        suffix = "  # abstract" if "abstractmethod" in marks else ""
        return f"{prefix}def {node.name}({ast.unparse(arguments)}) -> {returns}{suffix}"

    def _field_default(self, module, node):
        match node:
            case ast.Call(func=ast.Name(id="field"), keywords=keywords):
                return "..." if any(it.arg.startswith("default") for it in keywords) else None
            case None | ast.Call():
                return None
        return self._default(module, node)

    def _default(self, module, node):
        """The value itself, so that renaming a constant changes nothing and changing one does."""
        try:
            return repr(ast.literal_eval(node))
        except ValueError:
            return repr(eval(ast.unparse(node), vars(importlib.import_module(module))))

    def _type(self, module, node):
        """An annotation with no quotes, and with private aliases spelt out."""
        match node:
            case ast.Constant(value=str(text)):
                return self._type(module, ast.parse(text, mode="eval").body)
            case ast.BinOp():
                sides = (self._type(module, side) for side in (node.left, node.right))
                return " | ".join(side for side in sides if side not in PRIVATE_TYPES)
            case ast.Subscript(value=ast.Name(id="Literal")):
                return ast.unparse(node)
            case ast.Subscript(slice=ast.Tuple(elts=items)):
                return self._type(module, node.value) + self._type(module, ast.List(items))
            case ast.Subscript():
                return f"{self._type(module, node.value)}[{self._type(module, node.slice)}]"
            case ast.List():
                return f"[{', '.join(self._type(module, item) for item in node.elts)}]"
            case ast.Name():
                return self._named_type(*_find(module, node.id)) or node.id
        return ast.unparse(node)

    def _named_type(self, home, node):
        if isinstance(node, ast.ClassDef):
            if node not in self._seen and node.name not in PRIVATE_TYPES:
                self._seen.add(node)
                self.met.append((home, node))
        elif node is not None and node not in self._public and not isinstance(node.value, ast.Call):
            return self._type(home, node.value)
        return None
