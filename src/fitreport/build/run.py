"""One build: list the reports, make those that are out of date, mail them, write the index."""

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass

from fitreport.build.fate import Failure, Fate, Watcher, overall
from fitreport.build.gathering.sources import Found, Sources
from fitreport.build.making.jobs import FindLevels, Made, MakeReport
from fitreport.build.making.workers import Runner
from fitreport.build.planning import expansion
from fitreport.build.planning.claims import Claims
from fitreport.build.planning.plan import Config, Plan
from fitreport.build.stored.folder import Folder, held
from fitreport.build.stored.freshness import Freshness, changed_at, is_stale
from fitreport.build.stored.ownership import Ownership
from fitreport.build.stored.state import Record, digest
from fitreport.build.telling.disclosure import told
from fitreport.build.telling.index import write_index
from fitreport.build.telling.post import Post, Trouble
from fitreport.clock import fixed_time
from fitreport.errors import Exit, InputError
from fitreport.output.mail.addresses import Address
from fitreport.output.mail.settings import sender


@dataclass(frozen=True)
class Finished:
    fates: list[Fate]
    status: Exit


def build(config: Config, runner: Runner, watcher: Watcher, force: bool = False) -> Finished:
    post = Post(watcher)
    with contextlib.ExitStack() as stack:
        try:
            fixed_time()
            folder = stack.enter_context(held(config.home, watcher))
        except InputError as error:
            problems = _to_all_watchers(config, [_failed("all reports", Failure.of(error))])
            post.notify(config.path.name, problems, [])
            raise
        return _Build(config, folder, runner, Sources(runner, stack), watcher, post, force).run()


class _Build:
    def __init__(
        self,
        config: Config,
        folder: Folder,
        runner: Runner,
        sources: Sources,
        watcher: Watcher,
        post: Post,
        force: bool,
    ) -> None:
        self.config, self.folder, self.runner = config, folder, runner
        self.watcher, self.post, self.force = watcher, post, force
        self.freshness = Freshness(config)
        self.ownership = Ownership(config, folder)
        self.sources = sources
        self.fates: list[Fate] = []
        self.troubles: list[str] = []  # of the build as a whole

    def run(self) -> Finished:
        self.folder.remove_drafts(self.config.plans)
        plans = self._per_file()
        built = {record.data_sha256 for record in self.folder.state.reports.values()}
        self.sources.gather(plans, built, self.watcher.tell)
        self._make(self._claimed(self._per_level(plans)))
        order = {plan.origin: place for place, plan in enumerate(self.config.plans)}
        self.fates.sort(key=lambda fate: (order[fate.plan.origin], fate.plan.name))
        for fate in filter(self._has_its_letter, self.fates):
            before = fate.record
            self.post.mail_report(fate, self.folder)
            if fate.record is not before:
                with self._carrying_on():
                    self.folder.save()  # at once, so that a kill repeats one mail at most
        self.folder.forget_deleted([fate.plan for fate in self.fates])
        with self._carrying_on():
            looks = self.freshness.templates(self.config.templates)
            write_index(self.config, self.folder, self.fates, looks)
        heard = self.post.notify(
            self.config.path.name, self._problems(), self.folder.state.notified
        )
        with self._carrying_on():
            self.folder.save()
        statuses = [fate.status for fate in self.fates]
        statuses += [Exit.UNUSABLE] * bool(self.troubles) + [Exit.UNDELIVERED] * (not heard)
        return Finished(self.fates, overall(statuses))

    def _per_file(self) -> list[Plan]:
        plans = []
        for plan in self.config.plans:
            with self._for(plan):
                plans += expansion.per_file(plan) if plan.pattern else [plan]
        return plans

    def _per_level(self, plans: list[Plan]) -> list[Plan]:
        """Finding a column's levels takes a worker, so they are kept while the inputs stay."""
        known, levels = self.folder.state.levels, {}
        jobs = []
        for plan in (plan for plan in plans if plan.expands):
            if isinstance(data := self.sources[plan], Failure):
                self._end(plan, data)
                continue
            inputs = digest([data.sha256, self.freshness.recipe(plan)])
            if inputs in known and not self.force:
                levels[inputs] = known[inputs]
            jobs.append((inputs, FindLevels(plan, data.source, data.sha256)))
        unknown = [(inputs, job) for inputs, job in jobs if inputs not in levels]
        for place, found in self.runner.run([job for _, job in unknown]):
            inputs, job = unknown[place]
            with self._for(job.plan):
                self.sources.require_settled(job.plan)
                if isinstance(found, Failure):
                    self._end(job.plan, found)
                else:
                    levels[inputs] = found
        self.folder.state.levels = levels
        single = [plan for plan in plans if not plan.expands]
        return single + [
            plan
            for inputs, job in jobs
            for plan in expansion.per_level(job.plan, levels.get(inputs, []))
        ]

    def _claimed(self, plans: list[Plan]) -> list[Plan]:
        """Names that come from the data give way to those that are written in the file."""
        claims, kept = Claims(self.config, [*self.config.plans, *plans]), []
        for plan in sorted(plans, key=lambda plan: plan.name != plan.origin):
            try:
                claims.add(plan)
                self.ownership.require_free(plan)
                kept.append(plan)
            except InputError as error:
                # The record under that name, if there is one, is the other report's.
                self.fates.append(Fate(plan, None, Failure(f"{plan.data_name}: {error}")))
                self.watcher.finished(self.fates[-1])
        return kept

    def _make(self, plans: list[Plan]) -> None:
        jobs = []
        for plan in plans:
            if isinstance(data := self.sources[plan], Failure):
                self._end(plan, data)
                continue
            record = self._record(plan)
            if record and not self.force and self.freshness.is_current(plan, record, data.sha256):
                self._end(plan)
                continue
            with self._for(plan):
                data_changed = changed_at(record, data.sha256, data.modified)
                job = MakeReport(
                    plan,
                    self.config.home,
                    self.ownership.owner,
                    self.ownership.source(plan),
                    self.freshness.recipe(plan),
                    data.source,
                    data.sha256,
                    data_changed,
                    is_stale(plan, data_changed),
                    record,
                    self.folder.kept_answer(plan.name, record),
                    sender() if plan.eml else None,
                )
                jobs.append(job)
        self.watcher.started(len(jobs))
        for place, product in self.runner.run(jobs):
            self._publish(jobs[place].plan, product)

    def _publish(self, plan: Plan, product: Made | Failure) -> None:
        with self._for(plan):
            self.sources.require_settled(plan)
            if isinstance(product, Failure):
                self._end(plan, product)
                return
            if replaced := self.folder.publish(plan, product.record, product.contents):
                self.watcher.tell(f"Replaced the earlier {', '.join(p.name for p in replaced)}")
            self._end(plan, built=True)

    def _end(self, plan: Plan, failure: Failure | None = None, built: bool = False) -> None:
        self.fates.append(Fate(plan, self._record(plan), failure, built))
        self.watcher.finished(self.fates[-1])

    def _record(self, plan: Plan) -> Record | None:
        sha256 = data.sha256 if isinstance(data := self.sources.get(plan), Found) else ""
        return self.ownership.last_good(plan, self.freshness.recipe(plan), sha256)

    def _has_its_letter(self, fate: Fate) -> bool:
        """A failed report's letter may show what its present options keep from its readers."""
        record = fate.record
        return record is not None and record.recipe == self.freshness.recipe(fate.plan)

    def _problems(self) -> dict[Address, list[Trouble]]:
        troubles = [Trouble("the build", told(Failure(text)), text) for text in self.troubles]
        problems = _to_all_watchers(self.config, troubles)
        for fate in self.fates:
            plan, record = fate.plan, fate.record
            if fate.failure is not None:
                problem = _failed(plan.name, fate.failure, plan)
            elif record is not None and record.stale:
                problem = Trouble(plan.name, record.notes[0], record.notes[0])
            else:
                continue
            for address in plan.notify:
                problems[address].append(problem)
        return problems

    @contextlib.contextmanager
    def _for(self, plan: Plan) -> Iterator[None]:
        """An error here fails this report, and no other."""
        try:
            yield
        except Exception as error:
            self._end(plan, Failure.of(error))

    @contextlib.contextmanager
    def _carrying_on(self) -> Iterator[None]:
        """With a full disk, the mail that says so must still go out."""
        try:
            yield
        except InputError as error:
            if str(error) not in self.troubles:
                self.troubles.append(str(error))
                self.watcher.warn(str(error))


def _failed(name: str, failure: Failure, plan: Plan | None = None) -> Trouble:
    return Trouble(name, f"failed. {told(failure, plan)}", f"failed. {failure.message}")


def _to_all_watchers(config: Config, problems: list[Trouble]) -> dict[Address, list[Trouble]]:
    return {address: list(problems) for plan in config.plans for address in plan.notify}
