//! Small screens.

use super::*;

const PHONE: egui::Vec2 = egui::vec2(360.0, 640.0);

fn phone(text: &str) -> Window {
    let mut window = window(text);
    theme::set_touch(&window.ctx, true);
    window.set_size(PHONE);
    frames(&mut window, 2);
    window
}

fn viewport(window: &Window) -> egui::Rect {
    window.ctx.data(|data| data.get_temp::<Vec<egui::Rect>>(egui::Id::NULL)).unwrap()[0]
}

#[test]
fn on_a_phone_the_panel_and_the_inspector_take_turns_under_the_viewport() {
    let mut window = phone(BUSY);
    let whole = viewport(&window);
    assert!(whole.width() > 0.95 * PHONE.x && whole.height() > 0.7 * PHONE.y, "{whole}");
    assert!(window.query_by_label("IN THE SCENE").is_none());

    click(&mut window, "Panel");
    assert!(window.get_by_label("IN THE SCENE").rect().top() > viewport(&window).bottom());

    click(&mut window, "Add");
    click(&mut window, "Ball");
    assert!(window.query_by_label("IN THE SCENE").is_none());
    assert!(window.get_by_label("Duplicate").rect().top() > viewport(&window).bottom());

    click(&mut window, "Panel");
    assert!(window.state().selection.is_none());
    click(&mut window, "Panel");
    assert_eq!(viewport(&window), whole);
}

#[test]
fn what_a_wide_view_shows_stays_in_a_narrow_one() {
    let camera = "[camera]\nposition = [0, 0, 4]\ntarget = [0, 0, 0]\nfov = 30";
    let window = phone(&format!("{camera}\n[[particles]]\npositions = [[0, 0, 0]]"));
    // The scene's own camera sees 4 tan 15° = 1.07 m up and down, and in a usual viewport 1.15 times that to each side.
    assert!(viewport(&window).contains(seen(&window, [1.2, 0.0, 0.0])));
    assert!(!viewport(&window).contains(seen(&window, [1.27, 0.0, 0.0])));
}
