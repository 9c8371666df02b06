//! The round trip, with a kill before and after each of its effects in turn.

use tau_agent::Result;
use tau_btw::{Parent, Side, Start};

use crate::{Pi, main_session};

/// Lets a side session's pi run until it rests. The user types `/btw merge` only if `merges`.
fn run_side(pi: &Pi, start: Start, merges: bool) -> Result<()> {
    let mut side = Side::of(pi)?.unwrap();
    if start == Start::Merge { side.merge(pi, "") } else { side.advance(pi) }?;
    let answer = |side: &mut Side| {
        while pi.is_busy.get() {
            pi.reply(if pi.messages().last().unwrap() == "goal" { "raw" } else { "handoff" }, "stop");
            side.settle(pi)?;
        }
        Result::<()>::Ok(())
    };
    answer(&mut side)?;
    if merges && !pi.has_left.get() {
        side.merge(pi, "")?;
        answer(&mut side)?;
    }
    Ok(())
}

/// False if the trip was over before this point.
fn round_trip(point: usize, takes_pi_too: bool) -> bool {
    let (mut main, _folder) = main_session();
    let world = main.world.clone();
    world.kill_in.set(Some(point));
    if Parent::default().launch(&main, "goal").is_err() {
        main = Pi::resume(&world, &main.file);
        if !Parent::has_sides(&main).unwrap() {
            assert!(world.opened.borrow().is_empty());
            Parent::default().launch(&main, "goal").unwrap();
        } else if world.opened.borrow().is_empty() {
            main.picks.borrow_mut().push_back(Some(0));
            Parent::default().merge(&main, "").unwrap();
        }
    }

    assert_eq!(world.opened.borrow().len(), 1);
    let (file, start) = world.opened.borrow()[0].clone();
    let mut pi = Pi::resume(&world, &file);
    if run_side(&pi, start, true).is_err() {
        pi.is_dead.set(false);
        if takes_pi_too {
            pi = Pi::resume(&world, &file);
        }
        // Once the intent is in the file, the user has nothing more to type.
        let has_intent = pi.lines().iter().any(|entry| entry["customType"] == "split-merge-intent");
        run_side(&pi, Start::Launch, !has_intent).unwrap();
    }
    assert_eq!(pi.messages().iter().filter(|message| *message == "goal").count(), 1, "at point {point}");

    let _ = Parent::default().check(&main);
    let was_killed = world.kill_in.take().is_none();
    let main = Pi::resume(&world, &main.file);
    Parent::default().check(&main).unwrap();
    Parent::default().merge(&main, "").unwrap();
    assert_eq!(main.imports(), ["handoff"], "at point {point}");
    was_killed
}

#[test]
fn no_kill_loses_a_handoff_or_imports_it_twice() {
    for takes_pi_too in [false, true] {
        // The record, the pane, the goal, the intent, its prompt, the request, the exit and the import.
        assert_eq!((0..).take_while(|&point| round_trip(point, takes_pi_too)).count(), 2 * 8);
    }
}

#[test]
fn the_parents_message_follows_its_import_once_through_any_kill() {
    // Before and after the import, and before and after the message.
    for (point, is_asked_for) in (0..4).flat_map(|point| [(point, true), (point, false)]) {
        let (main, _folder) = main_session();
        if is_asked_for {
            let (pi, _) = main.worked_side("goal");
            Parent::default().merge(&main, "then this").unwrap();
            run_side(&pi, Start::Merge, false).unwrap();
        } else {
            main.merged_side("other", "passed over");
            main.merged_side("goal", "handoff");
            main.ask("long job");
            main.picks.borrow_mut().push_back(Some(1));
            Parent::default().merge(&main, "then this").unwrap();
        }
        let main = Pi::resume(&main.world, &main.file);
        main.world.kill_in.set(Some(point));
        Parent::default().check(&main).unwrap_err();
        for _ in 0..2 {
            Parent::default().check(&Pi::resume(&main.world, &main.file)).unwrap();
        }
        assert_eq!(main.imports(), ["handoff"], "at point {point}");
        assert_eq!(main.messages().iter().filter(|message| *message == "then this").count(), 1, "at point {point}");
    }
}
