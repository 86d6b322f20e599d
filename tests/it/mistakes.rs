//! Bad input gets status 2 and one message, with its place and its cause.

use crate::support::Folder;

#[track_caller]
pub fn assert_refused(scene: &str, line: &str, message: &str) {
    let folder =
        Folder::with(&[("s.toml", scene), ("bad.obj", "v 0 0 0\nf 1 2 3"), ("empty.obj", ""), ("a.fbx", "; FBX 7")]);
    let (printed, said) = folder.muslin(&format!("{line} --backend reference"), 2);
    assert!(printed.is_empty() && said.contains(message), "{scene:?} and `{line}` gave: {said}");
}

#[test]
fn a_wrong_scene_is_refused_at_its_line() {
    let wrong = [
        ("[[cloth]]\ngrid = {}\ndensty = 1", "s.toml:3:1: unknown key `densty` in [[cloth]]; did you mean `density`?"),
        ("[[cloth]]\ngrid = { sise = [1, 1] }", "s.toml:2:10: unknown key `sise` in `grid`; did you mean `size`?"),
        ("[wrold]", "s.toml:1:2: unknown key `wrold`; did you mean `world`?"),
        ("[cloth]\ngrid = {}", "s.toml:1:2: write [[cloth]]"),
        ("[time]\ndt = 0,02", "write decimals with a point"),
        ("version =\u{a0}1", "has a no-break space"),
        ("world.gravity = [0, -9,81, 0]", "write decimals with a point"),
        ("time.dt = '0,02'", "write decimals with a point"),
        ("world.drag = .5", "write a digit before the point"),
        ("world.gravity = [0, −9.81, 0]", "write a minus with"),
        ("[time]\ndt = 1/60", "put a fraction or a unit in quotes"),
        ("[[cloth]]\nthickness = 4mm", "write the number alone"),
        ("[[time]]\ndt = 0.02", "s.toml:1:3: there is only one `time`: write [time]"),
        ("[[cloth]]\nmesh = \"parts\\shirt.obj\"", "put a path in 'single quotes'"),
        ("[[cloth]]\nmesh = \"parts\\top.obj\"", "put a path in 'single quotes'"),
        ("title = “a”", "write straight quotes"),
        ("[time]\ndt = '1/0'", "s.toml:2:1: `dt` must be from"),
        ("time.substeps = 2.5", "`substeps` must be a whole number from 1 to 10,000, not 2.5"),
        ("world.gravity = [0, 1]", "`gravity` must be a list of 3 numbers, not a list of 2"),
        ("world.gravity = [0, 1, 2, 3]", "`gravity` must be"),
        ("world.drag = 'some'", "`drag` must be a number, not string \"some\""),
        ("\nworld.gravity = [0, nan, 0]", "s.toml:2:21: `gravity` must be a finite number"),
        ("integrator.cloth = 'verlett'", "`cloth` cannot be `verlett`; did you mean `verlet`?"),
        ("version = 2\nnew_key = 1", "version 1, not 2; update Muslin"),
        ("[camera]\nposition = [0, 0, 0]", "s.toml:1:2: the camera's `position` is its `target`"),
        ("[[cloth]]\ngrid = {}\npins = [0, 1024]", "s.toml:3:12: cannot pin 1024: `cloth0` has 1,024 particles"),
        ("[[cloth]]\ngrid = { vertices = [1e5, 1e5] }", "10,000,000,000 vertices; the most is"),
        ("[[cloth]]\ngrid = {}\ncolor = 'red'", "`color` must be written \"#rrggbb\""),
        ("[[cloth]]\ngrid = {}\nname = '=1+1'", "s.toml:3:1: a `name` is one line of text"),
        ("[[cloth]]\ngrid = {}\nname = 'cloth1'\n[[cloth]]\ngrid = {}", "s.toml:4:1: two bodies are named `cloth1`"),
        ("[[cloth]]", "s.toml:1:1: [[cloth]] needs exactly one of `grid`, `mesh`, `lathe` and `outline`"),
        ("[[cloth]]\ngrid = {}\nmaterial = 'denin'", "did you mean `denim`?"),
        ("[[cloth]]\ngrid = {}\ninflate = 1", "s.toml:3:1: the mesh is not closed"),
        ("[[cloth]]\ngrid = {}\npin_groups = ['frist_row']", "no group `frist_row`; did you mean `first_row`?"),
        ("[[cloth]]\ngrid = {}\npins_follow = 'arm'", "s.toml:3:1: no collider is named `arm`"),
        ("[[cloth]]\ngrid = {}\nmodel = 'springs'\nstretch = 9\ntear_strain = 1", "cannot tear"),
        ("[[cloth]]\nlathe = { profile = [[0, 0], [0, 1]] }", "a `profile` is two or more"),
        ("[[cloth]]\nlathe = { profile = [[1, 0], [1, 1]], spacing = 1e-9 }", "vertices; the most is"),
        (
            "[[cloth]]\ngrid = {}\n[[seam]]\nfrom = ['cloth0', [0]]\nto = ['cloth0', [1024]]",
            "s.toml:5:1: `cloth0` has no vertex 1024",
        ),
        ("[[force]]\ntype = 'vortex'\naxis = [0, 0, 0]", "`axis` has no direction"),
        ("[[collider]]\nshape = 'mesh'", "exactly one of `mesh`, `lathe` and `mannequin`"),
        ("[[collider]]\nshape = 'box'\nkeyframes = [{ time = 1, position = [1, 0, 0] }]", "or write `loop = false`"),
        ("[[collider]]\nshape = 'box'\nkeyframes = [{ time = 1 }, { time = 1 }]", "must be after the last one's"),
        ("[[cloth]]\nmesh = 'absent.obj'", "s.toml:2:1: cannot read `absent.obj`"),
        ("[[cloth]]\nmesh = 'bad.obj'", "bad.obj:2: the face names vertex 2"),
        ("[[cloth]]\nmesh = 'empty.obj'", "empty.obj: there is no face"),
        ("[[particles]]\nblock = {}\nscatter = {}", "exactly one of"),
        ("[[particles]]\nblock = { counts = [1e6, 1e6, 1e6] }", "`counts` comes to 1e18 particles"),
        ("[[particles]]\npositions = [[0, 0, 0]]\nmass = [1, 2]", "`mass` lists 2, but `positions` lists 1"),
        (
            "[[particles]]\nblock = {}\nkind = 'grain'\nviscosity = 1",
            "s.toml:4:1: the kind `grain` has no `viscosity`; remove it",
        ),
        ("[[particles]]\nblock = {}\nkind = 'liquid'\ncohesion = 2", "`cohesion` must be from 0 to 1, not 2"),
        ("[[particles]]\nemitter = {}\npins = [0]", "cannot be pinned"),
        (
            "[[particles]]\nblock = {}\nname = 'bob'\n[[spring]]\nfrom = ['bbo', 0]\nanchor = [0, 0, 0]",
            "s.toml:5:1: no body is named `bbo`; did you mean `bob`?",
        ),
        (
            "[[particles]]\nblock = {}\nname = 'bob'\n[[link]]\nfrom = ['bob', 0]\nto = ['bob', 1000]",
            "s.toml:6:1: `bob` has no particle 1000",
        ),
        (
            "[[particles]]\nblock = {}\nname = 'bob'\n[[link]]\nfrom = ['bob', 4]\nto = ['bob', 4]",
            "joins particle 4 of `bob` to itself",
        ),
        ("[[spring]]\nfrom = ['bob', 0]", "exactly one of `to` and `anchor`"),
        ("[[particles]]\nemitter = {}\n[[force]]\ntype = 'mutual-gravity'", "cannot reach the emitter `particles0`"),
        ("[[force]]\ntype = 'attractor'\nconstant = 2", "has no `constant`"),
        ("[[rope]]\npoints = [[0, 0, 0]]", "two `points` or more"),
        ("[[cloth]]\ngrid = {}\nmodel = 'springs'", "needs one number for `stretch`"),
        ("[lab]\nplots = ['enrgy']", "did you mean `energy`?"),
        ("[[lab.variant]]\nset = { time.dt = 0 }", "s.toml:2:1: `dt` must be"),
        ("[[collider]]\nshape = 'box'\nradius = 1", "s.toml:3:1: the shape `box` has no `radius`; it takes `size`"),
        ("collider = [{ shape = 'box', name = 'a' }, { shape = 'box', name = 'a' }]", "two colliders are named `a`"),
        ("[[collider]]\nshape = 'plane'\nrestitution = 2", "`restitution` must be from 0 to 1, not 2"),
    ];
    wrong.into_iter().for_each(|(scene, message)| assert_refused(scene, "run s.toml", message));
}

#[test]
fn a_wrong_option_is_refused_by_its_own_words() {
    let wrong = [
        ("run fountian", "did you mean `fountain`?"),
        ("run absent.toml", "absent.toml: "),
        ("rn s.toml", "there is no command `rn`; did you mean `run`?"),
        ("run a.fbx", "a mesh (.obj, .ply"),
        ("run s.toml --seconds 0,5", "write decimals with a point"),
        ("run s.toml --out -", "the extension says which format"),
        ("run s.toml --log a.txt", "--log a.txt: cannot write `.txt`; use .csv"),
        ("run s.toml --out a.csv --log ./a.csv", "--out names this file too"),
        ("run s.toml --dt -1", "--dt -1: `dt` must be"),
        ("run s.toml --set world.darg=1", "--set world.darg=1: unknown key `darg` in [world]; did you mean `drag`?"),
        ("run s.toml --set wrold.drag=1", "--set wrold.drag=1: unknown key `wrold`"),
        ("run s.toml --set cloth.3.bend=1", "there is no `cloth.3`"),
        ("run s.toml --set cloth.flg.bend=1", "did you mean `flag`?"),
        ("run s.toml --set cloth.flag.pins=[9999]", "--set cloth.flag.pins=[9999]: cannot pin 9999"),
        ("run s.toml --set drag", "write KEY=VALUE"),
        ("run s.toml --steps 1G --out result.xyz", "cannot write `.xyz`"),
        ("run s.toml --steps 1G --out absent/result.csv", "result.csv"),
        ("render s.toml --out picture.png --size 0x9", "a size is written like"),
        ("run s.toml --out a.csv --every frame", "only with --fps"),
        ("run s.toml --fps 60 --jitter 2", "from 0 to 1"),
        ("bench s.toml --steps 0", "no step at all"),
        ("bench s.toml --count 1G", "cloth stops at"),
    ];
    wrong.into_iter().for_each(|(line, message)| assert_refused("[[cloth]]\nname = 'flag'\ngrid = {}", line, message));
}

#[test]
fn a_scene_past_a_limit_is_refused_as_it_loads() {
    let spinning = "[[collider]]\nshape = 'box'\nspin = [1, 0, 0]\n";
    for (scene, message) in [
        ("[[particles]]\npositions = [[0, 0, 0]]\n".repeat(5000), "s.toml:8193:1: a scene takes 4,096 bodies"),
        (spinning.repeat(701), "s.toml:2102:1: a scene takes 700 colliders"),
        (format!("time.substeps = 10000\n{}", spinning.repeat(11)), "s.toml:1:6: with colliders that move"),
        (
            "[[cloth]]\ngrid = { vertices = [64, 64] }\nthickness = 2\n[[particles]]\nkind = 'grain'\npositions = [[0, 0, 0]]\n\
             [[link]]\nfrom = ['particles0', 0]\nto = ['cloth0', 2080]"
                .into(),
            "a particle of `particles0` is tied within reach of over 4,096",
        ),
    ] {
        let said = Folder::with(&[("s.toml", &scene)]).muslin("check s.toml", 2).1;
        assert!(said.contains(message), "{said}");
    }
}

#[test]
fn a_key_that_can_do_nothing_is_a_warning() {
    for (scene, message) in [
        (
            "[[cloth]]\ngrid = {}\npins_follow = 'collider0'\n[[collider]]\nshape = 'box'",
            "s.toml:3:1: `pins_follow` does nothing",
        ),
        ("[[cloth]]\ngrid = {}\ndamping = 1\nbend = 0", "s.toml:3:1: `damping` does nothing"),
        ("time.dt = 1e-9\n[[cloth]]\ngrid = {}", "s.toml:1:6: in a substep of 5.0e-11 s, the rounding"),
        ("[[force]]\ntype = 'mutual-gravity'", "s.toml:1:1: mutual gravity acts between [[particles]]"),
    ] {
        let warnings = Folder::with(&[("s.toml", scene)]).json("check s.toml")["warnings"].to_string();
        assert!(warnings.contains(message), "{warnings}");
    }
}

#[test]
fn a_pin_box_that_holds_nothing_is_a_warning() {
    let folder =
        Folder::with(&[("s.toml", "[[cloth]]\ngrid = {}\npin_boxes = [{ min = [0, 5, 0], max = [1, 6, 1] }]")]);
    assert!(
        folder.json("check s.toml")["warnings"][0]
            .as_str()
            .unwrap()
            .starts_with("s.toml:3:14: this pin box holds nothing")
    );
}
