"""The ChatGPT accounts that this user has signed in to, in a file of their state folder that only they can read."""

import fcntl
import uuid
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import msgspec

from teamroom.agents.models.providers import Provider
from teamroom.workspace.errors import Problem
from teamroom.workspace.settings import home, own_files, secrets

PLAN_SCOPE = "chatgpt.tokens.use.direct"


class Tokens(msgspec.Struct, frozen=True):
    access: str
    refresh: str
    expires: float
    """When the access token ends, in Unix seconds."""
    scopes: list[str]


class Account(msgspec.Struct):
    """teamroom's registration with one ChatGPT account. It outlasts a sign-out, so that it is made only once."""

    client_id: str
    issuer: str
    resource: str
    """The API that its tokens are for. They go only there and to `issuer`."""
    subject: str = ""
    """The account's own id. It is empty until a sign-in has been verified."""
    email: str = ""
    tokens: Tokens | None = None
    declined: bool = False
    """Whether the person withheld their plan at the last sign-in. OpenAI asks again only if it is told to."""
    has_ended: bool = False
    """Whether its sign-in has expired or been revoked, and the person has not yet signed in again or out."""

    @property
    def may_use_plan(self) -> bool:
        return bool(self.tokens and PLAN_SCOPE in self.tokens.scopes)


class Accounts(msgspec.Struct):
    active: str = "default"
    by_label: dict[str, Account] = {}

    def find(self, provider: Provider, label: str | None = None) -> Account | None:
        """The account with this label, or the active one, if it was made for this provider's addresses."""
        account = self.by_label.get(label or self.active)
        is_the_providers = account and (account.issuer, account.resource) == (provider.issuer, provider.address)
        return account if is_the_providers else None


def path() -> Path:
    return home.state_dir() / "chatgpt" / "credentials.json"  # a name that is never read as a source


def host_id() -> str:
    """What OpenAI knows this machine by: random, and no secret. It stays here when the credentials are moved."""
    file = path().with_name("host-id")
    with changing():
        if not file.is_file():
            own_files.write(file, uuid.uuid4().urn)
        return file.read_text(errors="replace").strip()


def read() -> Accounts:
    try:
        accounts = msgspec.json.decode(path().read_bytes(), type=Accounts)
    except (FileNotFoundError, NotADirectoryError):
        return Accounts()
    except (OSError, msgspec.DecodeError):
        raise Problem(f"{path()} cannot be read. Delete it, and run `teamroom login chatgpt`.") from None
    _hide(accounts)
    return accounts


def is_signed_in(provider: Provider) -> bool:
    account = read().find(provider)
    return bool(account and account.may_use_plan)


def is_chosen(provider: Provider) -> bool:
    """Whether the person means to use their plan. If its sign-in has ended, they are told, and get no other model."""
    account = read().find(provider)
    return bool(account and (account.may_use_plan or account.has_ended))


@contextmanager
def changing() -> Iterator[Accounts]:
    """The accounts, locked against every other thread and process. Changes are saved even if the block raises."""
    with ExitStack() as stack:
        try:
            path().parent.mkdir(0o700, parents=True, exist_ok=True)
            fcntl.flock(stack.enter_context(path().with_name("lock").open("w")), fcntl.LOCK_EX)
        except OSError as error:
            fix = "Set TEAMROOM_HOME to a folder of yours."
            raise Problem(f"{path().parent} cannot be used: {error.strerror}. {fix}") from None
        accounts = read()
        try:
            yield accounts
        finally:
            _hide(accounts)
            own_files.write(path(), msgspec.json.encode(accounts).decode(), is_secret=True)


def _hide(accounts: Accounts) -> None:
    for account in accounts.by_label.values():
        if account.tokens:
            secrets.register([account.tokens.access, account.tokens.refresh])
