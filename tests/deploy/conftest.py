import shutil

import pytest
import trustme

from tests.deploy.containers import Host
from tests.service.test_docs import ROOT


@pytest.fixture
def clone(tmp_path):
    """A folder with a copy of `deploy`, less any secrets of the developer's own."""
    shutil.copytree(ROOT / "deploy", tmp_path / "deploy", ignore=shutil.ignore_patterns("secrets", ".env"))
    return tmp_path


@pytest.fixture
def host(tmp_path, tool):
    tool("tini")
    with Host(tmp_path / "containers") as found:
        yield found


@pytest.fixture
def trust(tmp_path):
    """Writes `fullchain.pem` and `privkey.pem` for localhost, and gives the variables by which gRPC trusts them."""
    authority = trustme.CA()
    issued = authority.issue_cert("localhost")
    issued.cert_chain_pems[0].write_to_path(tmp_path / "fullchain.pem")
    issued.private_key_pem.write_to_path(tmp_path / "privkey.pem")
    authority.cert_pem.write_to_path(tmp_path / "authority.pem")
    return {"GRPC_DEFAULT_SSL_ROOTS_FILE_PATH": str(tmp_path / "authority.pem")}
