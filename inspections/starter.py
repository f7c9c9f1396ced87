"""The checklist that an installation starts with. Nothing else in the product names an item.

D1 to C3 describe the protection works and their site. The rest describe the ground and its supports.
"""

from dataclasses import replace

from inspections.checklist import Checklist, Item
from inspections.choices import Extent, Group, Role, Sketch, Source, Works
from slopes.choices import Material

SOIL = [Material.SOIL.value, Material.EXPANSIVE_SOIL.value, Material.MIXED.value]
ROCK = [Material.ROCK.value, Material.MIXED.value]


def _lines(*choices: str) -> str:
    return "\n".join(choices)


# fmt: off
_ITEMS = (
    Item(
        code="D1", name="blocked drain length", name_zh="截排水沟堵塞长度", group=Group.DRAINS,
        unit="m", b_from=1, c_from=5, d_from=15,
        role=Role.WEIGHTED, importance=3, works=Works.DRAINS, extent=Extent.MEASURED,
        guidance="Add up the stretches of drain where water cannot pass freely.",
        guidance_zh="累计排水不畅的沟段长度。",
        measure="clear drains and weepholes", measure_zh="疏通截排水沟和泄水孔",
    ),
    Item(
        code="D2", name="damaged drain length", name_zh="截排水沟破损长度", group=Group.DRAINS,
        unit="m", b_from=0.5, c_from=3, d_from=10,
        role=Role.WEIGHTED, importance=3, works=Works.DRAINS, extent=Extent.MEASURED,
        guidance="Add up the stretches of drain that are cracked, broken or leaking.",
        guidance_zh="累计开裂、破损或渗漏的沟段长度。",
        measure="seal or rebuild the channel", measure_zh="封缝或重建沟体",
    ),
    Item(
        code="S1", name="damaged frame length", name_zh="骨架破损长度", group=Group.SURFACE,
        unit="m", b_from=1, c_from=5, d_from=15,
        role=Role.WEIGHTED, importance=2, works=Works.SURFACE, extent=Extent.MEASURED,
        guidance="Add up the lengths of frame that are broken, sunken or undermined.",
        guidance_zh="累计断裂、下沉或脱空的骨架长度。",
        measure="repair the frame", measure_zh="修复骨架",
    ),
    Item(
        code="S2", name="plant loss within the frame", name_zh="骨架植物缺损面积比", group=Group.SURFACE,
        unit="%", high=100, b_from=10, c_from=25, d_from=50,
        role=Role.WEIGHTED, importance=1, works=Works.SURFACE, extent=Extent.SHARE_OF_FACE,
        guidance="Estimate the share of the planted cells' area that is bare.",
        guidance_zh="估计骨架内裸露面积占植草面积的比例。",
        measure="regrade and replant", measure_zh="整坡补植",
    ),
    Item(
        code="S3", name="damaged facing area", name_zh="护面破损面积", group=Group.SURFACE,
        unit="m²", high=100_000, b_from=1, c_from=10, d_from=30,
        role=Role.WEIGHTED, importance=2, works=Works.SURFACE, extent=Extent.MEASURED,
        guidance="Add up the facing that is cracked, bulging or missing.",
        guidance_zh="累计开裂、鼓胀或脱落的护面面积。",
        measure="repair the facing", measure_zh="修复护面",
    ),
    Item(
        code="S4", name="harmful vegetation cover", name_zh="有害植被覆盖率", group=Group.SURFACE,
        unit="%", high=100, b_from=5, c_from=20, d_from=40,
        role=Role.WEIGHTED, importance=1, works=Works.SURFACE, extent=Extent.SHARE_OF_FACE,
        guidance="Estimate the share of the face under plants whose roots break the works.",
        guidance_zh="估计根系会破坏防护工程的植物占坡面的比例。",
        measure="remove harmful vegetation", measure_zh="清除有害植被",
        advice="remove the harmful vegetation", advice_zh="清除有害植被",
    ),
    Item(
        code="R1", name="through cracks in the wall top", name_zh="墙顶贯穿裂缝数量", group=Group.WALL,
        whole=True, high=1_000, b_from=1, c_from=3, d_from=6,
        role=Role.WEIGHTED, importance=3, works=Works.WALL, extent=Extent.MEASURED,
        guidance="Count the cracks that cross the whole width of the wall top.",
        guidance_zh="统计贯穿墙顶全宽的裂缝条数。",
        measure="repair wall cracks and joints", measure_zh="修补墙体裂缝和接缝",
        advice="repair cracks and joints", advice_zh="修补裂缝和接缝",
    ),
    Item(
        code="R2", name="widest through crack", name_zh="贯穿裂缝最大宽度", group=Group.WALL,
        unit="mm", high=2_000, b_from=1, c_from=5, d_from=15,
        role=Role.WEIGHTED, importance=4, works=Works.WALL, severe=True,
        guidance="Measure the widest through crack at its widest point.",
        guidance_zh="在最宽贯穿裂缝的最宽处量测。",
        measure="grout and monitor the wall crack", measure_zh="墙体裂缝灌浆并监测",
        advice="grout, monitor, assess", advice_zh="灌浆、监测并评估",
    ),
    Item(
        code="R3", name="damaged wall-top area", name_zh="墙顶表面破损面积", group=Group.WALL,
        unit="m²", b_from=0.5, c_from=2, d_from=5,
        role=Role.WEIGHTED, importance=2, works=Works.WALL, extent=Extent.MEASURED,
        guidance="Add up the wall top that is spalled or broken.",
        guidance_zh="累计墙顶剥落或破损的面积。",
        measure="patch the wall top", measure_zh="修补墙顶",
        advice="patch the surface", advice_zh="修补表面",
    ),
    Item(
        code="R4", name="wall sliding", name_zh="墙体相对水平滑移", group=Group.WALL,
        unit="mm", b_from=5, c_from=20, d_from=50,
        role=Role.WEIGHTED, importance=4, works=Works.WALL, severe=True, from_datum=True,
        headers="relative wall sliding",
        guidance="Measure the largest horizontal step between wall segments, from the datum.",
        guidance_zh="自基准起，量测相邻墙段间的最大水平错位。",
        measure="restrain the sliding wall", measure_zh="墙体抗滑加固",
        advice="assess; drain, anchor or pile", advice_zh="评估；排水、锚固或设抗滑桩",
    ),
    Item(
        code="R5", name="wall-top settlement", name_zh="墙顶相对沉降", group=Group.WALL,
        unit="mm", b_from=5, c_from=20, d_from=50,
        role=Role.WEIGHTED, importance=4, works=Works.WALL, severe=True, from_datum=True,
        headers="relative wall-top settlement",
        guidance="Measure the largest vertical step along the wall top, from the datum.",
        guidance_zh="自基准起，量测墙顶的最大竖向错台。",
        measure="underpin the wall", measure_zh="墙体基础加固",
        advice="assess; underpin", advice_zh="评估；加固基础",
    ),
    Item(
        code="C1", name="free swell ratio", name_zh="膨胀土自由膨胀率", group=Group.SITE,
        unit="%", high=500, b_from=40, c_from=65, d_from=90,
        role=Role.WEIGHTED, importance=2, register_field="free_swell",
        materials=[Material.EXPANSIVE_SOIL.value], source=Source.GB_50112,
        headers="自由膨胀率",
        guidance="From a laboratory test. It may pass 100.",
        guidance_zh="取室内试验值，可大于 100。",
        advice="non-swelling cover, flexible support", advice_zh="非膨胀土包边、柔性支护",
    ),
    Item(
        code="C2", name="slope height", name_zh="边坡高度", group=Group.SITE,
        unit="m", high=4_000, b_from=6, c_from=10, d_from=15,
        role=Role.WEIGHTED, importance=1, register_field="height",
        headers="坡高",
        guidance="Measure vertically from toe to crest, at the highest point.",
        guidance_zh="在最高处量测坡脚至坡顶的垂直高度。",
        advice="bench", advice_zh="分级设平台",
    ),
    Item(
        code="C3", name="slope angle", name_zh="边坡坡度", group=Group.SITE,
        unit="°", high=90, b_from=22, c_from=27, d_from=34,
        role=Role.WEIGHTED, importance=1, register_field="slope_angle",
        headers="坡度",
        guidance="Measure from toe to crest with a clinometer.",
        guidance_zh="用坡度仪自坡脚向坡顶量测。",
        advice="flatten", advice_zh="放缓边坡",
    ),
    Item(
        code="G1", name="widest ground crack", name_zh="地面裂缝最大宽度", group=Group.GROUND,
        unit="mm", b_from=2, c_from=10, d_from=50, shows_movement=True, sketch=Sketch.CRACK,
        guidance="Walk the crest and the face. Measure the widest crack in the ground or the road.",
        guidance_zh="沿坡顶和坡面巡查，量取地面或路面最宽的裂缝。",
        measure="seal the ground cracks, and monitor them", measure_zh="封填地面裂缝并监测",
    ),
    Item(
        code="G2", name="step or settlement of the crest or road", name_zh="坡顶或路面错台、沉降", group=Group.GROUND,
        unit="mm", b_from=5, c_from=25, d_from=100, source=Source.USMP_C_AND_D,
        shows_movement=True, sketch=Sketch.STEP,
        guidance="Lay a straight edge across the step or dip, and measure the largest drop.",
        guidance_zh="将直尺横跨错台或沉陷处，量取最大落差。",
        measure="make good the settlement, and monitor it", measure_zh="处治沉降并监测",
    ),
    Item(
        code="G3", name="bulging of the face or toe", name_zh="坡面或坡脚鼓胀", group=Group.GROUND,
        choices=_lines(
            "none / 0 | 无 | A",
            "old | 陈旧 | B",
            "fresh | 新近 | C",
            "fresh and cracked | 新近且开裂 | D",
        ),
        materials=SOIL, shows_movement=True, sketch=Sketch.BULGE,
        guidance="Sight along the face and toe. An old bulge is grown over; a fresh one shows bare or torn ground.",
        guidance_zh="顺坡面和坡脚观察。陈旧鼓胀已长满植被，新近鼓胀可见裸露或拉裂的土体。",
        measure="buttress the toe", measure_zh="坡脚反压",
    ),
    Item(
        code="G4", name="seepage", name_zh="渗水", group=Group.GROUND,
        choices=_lines("dry / none / 0 | 干燥 / 无 | A", "damp | 潮湿 | B", "flowing | 流水 | C", "muddy | 浑水 | D"),
        sketch=Sketch.SEEPAGE,
        guidance="Look for water coming out of the face or toe. Muddy water is carrying soil away.",
        guidance_zh="查看坡面和坡脚有无出水。水浑说明土体正被带出。",
        measure="drain the seepage", measure_zh="疏排渗水",
    ),
    Item(
        code="G5", name="deepest gully", name_zh="冲沟最大深度", group=Group.GROUND,
        unit="cm", b_from=10, c_from=30, d_from=100, source=Source.SUBGRADE_INDEX,
        materials=SOIL, sketch=Sketch.GULLY,
        guidance="Measure the deepest gully from the face on either side down to its floor.",
        guidance_zh="从两侧坡面量至沟底，取最深的一条冲沟。",
        measure="fill the gullies, and lead the water away", measure_zh="回填冲沟并引排水流",
    ),
    Item(
        code="G6", name="fresh slip debris", name_zh="新近滑塌堆积体", group=Group.GROUND,
        unit="m³", high=10_000_000, b_from=0.1, c_from=1, d_from=10,
        materials=SOIL, sketch=Sketch.DEBRIS, extent=Extent.MEASURED,
        guidance="Estimate the soil that has come down since the last visit. A wheelbarrow holds about 0.1 m³.",
        guidance_zh="估算上次检查以来滑落的土方。一手推车约 0.1 m³。",
        measure="clear the debris, and repair the slip", measure_zh="清除堆积体并修复滑塌处",
    ),
    Item(
        code="K1", name="largest loose block", name_zh="最大危岩块径", group=Group.ROCK,
        unit="m", high=100, b_from=0.3, c_from=0.6, d_from=1.2, source=Source.USMP,
        materials=ROCK, sketch=Sketch.BLOCK,
        guidance="From a safe place, estimate the longest side of the largest block that could fall.",
        guidance_zh="在安全位置估计可能坠落的最大岩块的最长边。",
        measure="scale or bolt the loose blocks", measure_zh="清除或锚固危岩",
    ),
    Item(
        code="K2", name="fresh fall", name_zh="新近落石", group=Group.ROCK,
        choices=_lines(
            "none / 0 | 无 | A",
            "in the ditch | 落入边沟 | B",
            "on the verge | 落至路肩 | C",
            "on the road | 落至路面 | D",
        ),
        materials=ROCK, sketch=Sketch.FALL,
        guidance="Choose the farthest that rock has come since the last visit. Fresh dents in the road count.",
        guidance_zh="选择上次检查以来落石到达的最远位置。路面的新砸痕也算。",
        measure="clear the fall, and net or fence the face", measure_zh="清理落石并设防护网",
    ),
    Item(
        code="P1", name="torn, corroded or full netting", name_zh="防护网破损、锈蚀或积满面积", group=Group.SUPPORT,
        unit="m²", high=100_000, b_from=1, c_from=10, d_from=30,
        role=Role.SEVERE, materials=ROCK, sketch=Sketch.NET, extent=Extent.MEASURED,
        guidance="Add up the net or fence that is torn, rusted through or full of rock.",
        guidance_zh="累计撕裂、锈穿或积满落石的防护网面积。",
        measure="empty and repair the net or fence", measure_zh="清理并修复防护网",
    ),
    Item(
        code="P2", name="failed or loose anchor heads", name_zh="失效或松动的锚头数量", group=Group.SUPPORT,
        whole=True, c_from=1, d_from=3,
        role=Role.SEVERE, works=Works.ANCHORS, sketch=Sketch.ANCHOR, extent=Extent.MEASURED,
        guidance="Count the heads of anchors and nails that are broken, pulled in or loose.",
        guidance_zh="清点破坏、内陷或松动的锚杆、锚索和土钉锚头。",
        measure="test and replace the anchors", measure_zh="检测并更换锚杆（索）",
    ),
    Item(
        code="P3", name="state of the piles", name_zh="抗滑桩状况", group=Group.SUPPORT,
        choices=_lines(
            "sound / none / 0 | 完好 | A",
            "cracked | 开裂 | B",
            "tilted | 倾斜 | C",
            "broken | 断裂 | D",
        ),
        role=Role.SEVERE, works=Works.WALL, sketch=Sketch.PILE,
        guidance="Sight along the row of piles, and choose the state of the worst.",
        guidance_zh="顺桩排观察，按最差的一根选择。",
        measure="strengthen or replace the piles", measure_zh="加固或更换抗滑桩",
    ),
    Item(
        code="K3", name="ditch catchment", name_zh="边沟拦石能力", group=Group.SCREENING,
        choices=_lines("good | 良好 | A", "moderate | 一般 | B", "limited | 有限 | C", "none | 无 | D"),
        role=Role.SCREENING, materials=ROCK, sketch=Sketch.DITCH, source=Source.USMP,
        guidance="How much falling rock would the ditch stop? Good is nearly all, moderate most, and limited little.",
        guidance_zh="边沟能拦住多少落石？良好为几乎全部，一般为大部分，有限为少部分。",
    ),
    Item(
        code="K4", name="rock joints", name_zh="岩体结构面", group=Group.SCREENING,
        choices=_lines(
            "favourable / favorable | 有利 | A",
            "random | 随机 | B",
            "adverse | 不利 | C",
            "continuous and adverse / continuous | 贯通且不利 | D",
        ),
        role=Role.SCREENING, materials=ROCK, sketch=Sketch.JOINTS, source=Source.USMP,
        guidance="Adverse joints dip out of the face, towards the road. Continuous ones run on for over 3 m.",
        guidance_zh="不利结构面倾向坡外、朝向道路。贯通指延伸超过 3 m。",
    ),
    Item(
        code="F1", name="how often it fails or needs clearing", name_zh="失稳或需清理的频率", group=Group.SCREENING,
        choices=_lines(
            "every 10 years or less often / every 10 years / every 10 | 10年一次或更少 | A",
            "every 5 years / every 5 | 5年一次 | B",
            "every 2 years / every 2 | 2年一次 | C",
            "yearly | 每年 | D",
        ),
        role=Role.SCREENING, source=Source.USMP,
        guidance="Ask the crew that maintains this road.",
        guidance_zh="询问负责本路段养护的班组。",
    ),
)
# fmt: on
STARTER = Checklist(replace(item, source=item.source or Source.OURS) for item in _ITEMS)
