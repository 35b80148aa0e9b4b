// A line drawing for each district of the house edition, on a grid of 24. Any other district gets a house.

const HOUSE = "M3 12l9-8 9 8M5.5 10v11h13V10M10 21v-6h4v6";
const LANDMARKS = new Map([
  ["palace", "M4 17 2.5 7l5.5 4.5L12 4l4 7.5L21.5 7 20 17zM4 20.5h16"],
  ["library", "M12 6.5C10 5 7 4.5 3 5v13c4-.5 7 0 9 1.5 2-1.5 5-2 9-1.5V5c-4-.5-7 0-9 1.5v13"],
  ["mint", "M4 7c0-4 16-4 16 0s-16 4-16 0v10c0 4 16 4 16 0V7M4 12c0 4 16 4 16 0"],
  ["arena", "M2 8c0-4 20-4 20 0S2 12 2 8v10c0 4 20 4 20 0V8M7 20v-5M12 21v-5M17 20v-5"],
  ["bazaar", "M5 4h14l3 6c-1 3-4 3-5 0-1 3-4 3-5 0-1 3-4 3-5 0-1 3-4 3-5 0zM5 12.5V21h14v-8.5M5 17h14"],
  ["taverns", "M5 8v13h11V8M16 11h4v6h-4M5 8C2 6 5 2 8 4c1-2 5-2 5.5 0C17 2 19 7 16 8zM8.5 12v5M12.5 12v5"],
  ["temple", "M3 9l9-6 9 6zM6 12v6M10 12v6M14 12v6M18 12v6M3 21h18"],
  ["glade", "M12 2l5 7h-2.5l5 8h-15l5-8H7zM12 17v5"],
  ["mines", "M4 21 17 7M8 4c7-1 13 5 12 12-2-5-7-10-12-12z"],
  ["barracks", "M4 3l13 13M20 3 7 16M14 19l6-6M10 19l-6-6M17 16l4 5M7 16l-4 5"],
  ["harbour", "M10 5a2 2 0 1 0 4 0 2 2 0 1 0-4 0M12 7v14M8 10.5h8M3 16l1-2.5c1 10 15 10 16 0l1 2.5"],
  ["orchards", "M12 8C3 3 2 17 9 21l3-.7 3 .7c7-4 6-18-3-13 0-3 1-5 4-5"],
  ["crypts", "M6 21V9c0-8 12-8 12 0v12M3 21h18M12 8v8M9 11h6"],
]);

export const landmark = (key) => LANDMARKS.get(key) ?? HOUSE;
