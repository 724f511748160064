"""Whether a worker's answer may be saved. Nothing in one can steer a file out of its case folder."""

from broker.layout import case_path
from broker.messages import Answer, Checkpoint, Examine, Examined, Failed, Job, Reduce, Reduced
from farm.collector.folder import is_evidence_path


def vetted(job: Job, body: Answer | Checkpoint) -> Answer | Checkpoint:
    if _is_sound(job, body):
        return body
    return Failed(cause="the worker's answer does not fit its order", cure="run one release of moonfarm everywhere")


def _is_sound(job: Job, body: Answer | Checkpoint) -> bool:
    match job, body:
        case _, Failed():
            return True
        case Examine(), Examined(sample=sample, files=files):
            case = case_path(job.index)
            folders = {f"{case}/{path.rpartition('/')[0]}" for path in files}
            is_placed = sample.case == case and sample.evidence in folders
            is_dropped = not (sample.case or sample.evidence or sample.symptoms or files)
            is_own = (sample.index, sample.seed) == (job.index, job.seed)
            return is_own and (is_placed or is_dropped) and all(map(is_evidence_path, files))
        case Reduce(), Reduced(reduction=reduction, files=files):
            folders = {path.rpartition("/")[0] for path in files}
            confirmation = reduction.confirmation.evidence if reduction.confirmation else reduction.best
            return (
                all(map(is_evidence_path, files))
                and "" not in folders
                and {reduction.best, confirmation} <= folders
                and {reduction.reproducer, reduction.expected or reduction.reproducer} <= files.keys()
            )
        case Reduce(), Checkpoint(best=files):
            return all(map(is_evidence_path, files))
        case _:
            return False
