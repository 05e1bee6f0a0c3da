"""The findings on an object or a material that changes over time. A `clip` of None stands for the scene's frames."""

from ...core.report import codes
from ...core.report.findings import Finding
from ...core.report.templates import frame_text
from .shapes import Difference, Kind


def object_finding(name: str, difference: Difference, cause: str, clip: str | None, frame: float) -> Finding:
    """Return the warning that an object differs from the exported model. `cause` is a whole sentence."""
    remedy = None
    if difference.kind is Kind.MOVED and clip:
        template = (
            'At frame {frame} of the clip "{clip}", "{object}" is {pixels} px from where the game will show it, '
            "because no bone carries that motion. {reason}"
        )
    elif difference.kind is Kind.MOVED:
        template = (
            'At frame {frame} of the scene, "{object}" is {pixels} px from where the game will show it, because no '
            "bone carries that motion. {reason}"
        )
    elif difference.kind is Kind.FACES:
        remedy = "To show or hide a piece, give it a bone of its own, and scale that bone to zero."
        if clip:
            template = (
                'At frame {frame} of the clip "{clip}", "{object}" has another mesh than the game will show. It is '
                "{pixels} px across, and its number of faces is {shown} in place of {exported}. {reason}"
            )
        else:
            template = (
                'At frame {frame} of the scene, "{object}" has another mesh than the game will show. It is {pixels} '
                "px across, and its number of faces is {shown} in place of {exported}. {reason}"
            )
    else:
        remedy = "Keep its look still, or make a copy for each look and scale their bones to zero in turn."
        if difference.kind is Kind.UVS and clip:
            template = (
                'At frame {frame} of the clip "{clip}", the UVs of "{object}" have moved by {share} of the texture, '
                "but in the game they will stand still. {reason}"
            )
        elif difference.kind is Kind.UVS:
            template = (
                'At frame {frame} of the scene, the UVs of "{object}" have moved by {share} of the texture, but in '
                "the game they will stand still. {reason}"
            )
        elif clip:
            template = (
                'At frame {frame} of the clip "{clip}", the faces of "{object}" have other materials or colours than '
                "the game will show. {reason}"
            )
        else:
            template = (
                'At frame {frame} of the scene, the faces of "{object}" have other materials or colours than the '
                "game will show. {reason}"
            )
    args = {
        "object": name,
        "clip": clip,
        "frame": frame_text(frame),
        "pixels": f"{difference.pixels:.2f}",
        "shown": f"{difference.shown:.0f}",
        "exported": f"{difference.exported:.0f}",
        "share": f"{difference.shown:.1%}",
        "reason": cause,
    }
    return codes.PART_CHANGES(
        template, args=args, remedy=remedy, magnitude=difference.pixels, object=name, clip=clip, frame=frame
    )


def material_finding(
    material: str, user: str, key: tuple[str, str], change: float, clip: str | None, frame: float
) -> Finding:
    """Return the warning that a value of a material changes. `key` is the name of the node and that of the value."""
    if clip:
        template = (
            'The material "{material}" of "{object}" changes over time, but the game will show one still texture. At '
            'frame {frame} of the clip "{clip}", {value} of "{node}" has changed by {change}.'
        )
    else:
        template = (
            'The material "{material}" of "{object}" changes over time, but the game will show one still texture. At '
            'frame {frame} of the scene, {value} of "{node}" has changed by {change}.'
        )
    args = {
        "material": material,
        "object": user,
        "clip": clip,
        "frame": frame_text(frame),
        "node": key[0],
        "value": key[1],
        "change": f"{change:.3g}",
    }
    return codes.MATERIAL_CHANGES(template, args=args, magnitude=change, object=user, clip=clip, frame=frame)
