"""What the person does with models: switching them, and seeing what they cost and were sent."""

import asyncio

from msgspec.structs import replace

from teamroom.tui.screen.dialogs.picker import Picker
from teamroom.tui.screen.slash import first_model
from teamroom.tui.screen.slash.base import Base
from teamroom.workspace.errors import Problem
from teamroom.workspace.journal import commands as cmd
from teamroom.workspace.journal import exchanges
from teamroom.workspace.journal.journal import Journal
from teamroom.workspace.settings import config, secrets


class ModelCommands(Base):
    async def slash_model(self, typed: str) -> None:
        """List the models at hand, and switch, also in mid-run; `/model SPEC`"""
        session, spec = self._session, typed.strip() or None
        if not spec:
            now = session.view.model if session.view.run else session.ready.model
            listed = (await session.send(cmd.ListModels(run=session.view.run, setup=session.setup))).text.split("\n")
            choices = [(each, each + (" (in use)" if each == now else "")) for each in listed]
            spec = await self._ask(Picker("Switch to", choices))
        if spec:
            flags = config.checked({"model": spec}, "/model")
            if url := session.setup.flags.get("base_url"):  # it ranks below the new model, which may name a provider
                rest = {name: value for name, value in session.setup.flags.items() if name != "base_url"}
                session.setup = replace(session.setup, flags=rest, standing=session.setup.standing | {"base_url": url})
            await session.adjust(flags)
            if not session.view.live:
                await session.send(cmd.Warm(setup=session.setup))
            session.tell(f"The next call goes to {spec.removesuffix(':')}.")

    async def slash_login(self, typed: str) -> None:
        """Use a ChatGPT plan, or paste an API key; `/login PROVIDER`"""
        session, name = self._session, typed.strip()
        if name in config.table("mcp"):
            raise Problem(f"To sign in to an MCP server, run `teamroom login {name}` in another terminal.")
        if name not in config.table("providers"):  # it may be a key, which is not to be stored with the draft
            secrets.register(name.split())
        if len(name.split()) > 1:
            raise Problem("Give only the provider, as in /login anthropic. Its key is asked for next, and not shown.")
        said = first_model.log_in(self._app, session, name)
        if name and not session.view.live:
            await self.slash_model(f"{name}:")  # the provider's default, and not a server's model of that name
        elif not session.view.live:
            await session.send(cmd.Warm(setup=session.setup))
        session.tell(said, "good")

    async def slash_cost(self, _: str) -> None:
        """Tokens and dollars for each team and agent"""
        from teamroom.tui.screen.dialogs.cost import CostChart

        if not self._session.view.calls:
            raise Problem("The run on show has made no model call.")
        await self._ask(CostChart(self._session.view))

    async def slash_calls(self, name: str) -> None:
        """Each model call, exactly as sent and returned; `/calls AGENT`"""
        from teamroom.tui.screen.dialogs.calls import CallsBrowser

        def read() -> list[exchanges.Exchange]:
            with Journal(self._session.folder) as journal:
                return exchanges.unpacked(journal.history(self._session.view.run or ""))

        wanted = name.strip("@# ").casefold()
        found = await asyncio.to_thread(read)
        if by_member := [each for each in found if wanted in map(str.casefold, each.event.path)]:
            found = by_member
        elif wanted:
            worker = self._session.view.workers.find(wanted)
            found = [each for each in found if worker and each.event.step == worker.step]
        if not found:
            raise Problem(f"The run on show has no model call{f' by {name}' if wanted else ''}.")
        await self._ask(CallsBrowser(found, self._session.view.transcript.colours))
